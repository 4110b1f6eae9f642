package schema

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"iter"
)

// Ordered is a JSON object that remembers the order its author wrote it in.
// The zero value is empty and ready to use.
type Ordered[T any] struct {
	names  []string
	values map[string]T
}

// Len returns the number of members.
func (o Ordered[T]) Len() int { return len(o.names) }

// Names returns the members' names in order. The caller must not change them.
func (o Ordered[T]) Names() []string { return o.names }

// Get returns the member called name.
func (o Ordered[T]) Get(name string) (T, bool) {
	value, ok := o.values[name]
	return value, ok
}

// All yields the members in order.
func (o Ordered[T]) All() iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		for _, name := range o.names {
			if !yield(name, o.values[name]) {
				return
			}
		}
	}
}

// Set replaces the member called name, or adds it at the end.
func (o *Ordered[T]) Set(name string, value T) {
	if o.values == nil {
		o.values = map[string]T{}
	}
	if _, ok := o.values[name]; !ok {
		o.names = append(o.names, name)
	}
	o.values[name] = value
}

// MarshalJSONTo implements [json.MarshalerTo].
func (o Ordered[T]) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for name, value := range o.All() {
		if err := enc.WriteToken(jsontext.String(name)); err != nil {
			return err
		}
		if err := json.MarshalEncode(enc, value); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndObject)
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (o *Ordered[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	open, err := dec.ReadToken()
	if err != nil {
		return err
	}
	if open.Kind() != '{' {
		return fmt.Errorf("got %v, want an object", open.Kind())
	}
	for dec.PeekKind() != '}' {
		var name string
		var value T
		if err := json.UnmarshalDecode(dec, &name); err != nil {
			return err
		}
		if err := json.UnmarshalDecode(dec, &value); err != nil {
			return err
		}
		o.Set(name, value)
	}
	_, err = dec.ReadToken()
	return err
}
