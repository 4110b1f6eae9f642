package schema

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
)

// Scalar is text that an author may also write as a bare number or boolean,
// as in `Retry-After: 2`.
type Scalar string

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (s *Scalar) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	*s = Scalar(token.String())
	return nil
}

// Scalars is a list that an author may shorten to its only element.
type Scalars []Scalar

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (s *Scalars) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return decodeOneOrMany(dec, (*[]Scalar)(s))
}

// Items are n8n items, each the object that n8n keeps under "json". An author
// may shorten the list to its only element.
type Items []jsontext.Value

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (s *Items) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return decodeOneOrMany(dec, (*[]jsontext.Value)(s))
}

// HasError reports whether any item has an error. That is not the null, false
// or "" with which many an API says that there is none.
func (s Items) HasError() bool {
	return slices.ContainsFunc(s, func(item jsontext.Value) bool {
		var fields struct {
			Error jsontext.Value `json:"error"`
		}
		_ = json.Unmarshal(item, &fields) // an item that is no object has no error
		return !slices.Contains([]string{"", "null", "false", `""`}, string(fields.Error))
	})
}

func decodeOneOrMany[T any](dec *jsontext.Decoder, list *[]T) error {
	if dec.PeekKind() == '[' {
		return json.UnmarshalDecode(dec, list)
	}
	*list = make([]T, 1)
	return json.UnmarshalDecode(dec, &(*list)[0])
}

// Number is an exact decimal, kept as the text that is published. It is empty,
// and null in JSON, where a value is undefined, such as the median of no rows.
type Number string

// String returns the number as prose shows it.
func (n Number) String() string {
	if n == "" {
		return "n/a"
	}
	return string(n)
}

// MarshalJSONTo implements [json.MarshalerTo].
func (n Number) MarshalJSONTo(enc *jsontext.Encoder) error {
	if n == "" {
		return enc.WriteToken(jsontext.Null)
	}
	return enc.WriteValue(jsontext.Value(n))
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (n *Number) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	token, err := dec.ReadToken()
	switch {
	case err != nil:
		return err
	case token.Kind() == 'n':
		*n = ""
	case token.Kind() == '0':
		*n = Number(token.String())
	default:
		return fmt.Errorf("got %v, want a number", token.Kind())
	}
	return nil
}
