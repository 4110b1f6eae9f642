package script

import (
	"hash/maphash"

	"evidence/schema"
)

// Mark stands for a text that is only ever compared, so that a replay need not
// hold millions of keys. Marks mean nothing outside the process.
type Mark uint64

var markSeed = maphash.MakeSeed()

// MarkOf returns the mark of a text, which is 0 for an empty one.
func MarkOf(text []byte) Mark {
	if len(text) == 0 {
		return 0
	}
	return Mark(maphash.Bytes(markSeed, text) | 1)
}

// Request is what a script needs to know of a request. All of it is in the
// request's row.
type Request struct {
	Route    *Route
	Seq      int
	At       schema.Timestamp
	Key      Mark
	BodyHash Mark
	Message  int // for an SMTP recipient, the message it belongs to
}

// Answer is what the fixture does about a request.
type Answer struct {
	Attempt int
	Reply   schema.Reply

	// Commit says to make a record with KeyState now, before any delay. Only
	// HTTP commits so; see [State.Deliver] for SMTP.
	Commit   bool
	KeyState schema.KeyState
	// Record numbers the record, from 1, that this request made or that its
	// key made earlier. It is 0 if there is none.
	Record int
}

// Delivery is what the fixture does when a message has been sent in full.
type Delivery struct {
	Reply schema.Reply
	// Accepted has the Seq of each recipient that gets a record, before any delay.
	Accepted []int
}

// State is the memory of one observation. It is not safe for concurrent use.
type State struct {
	script   *Script
	attempts map[string]int
	keys     map[Mark]storedKey
	messages map[int]Delivery
	records  int
}

type storedKey struct {
	record   int
	body     Mark
	answered schema.Timestamp
}

// Start returns the state in which an observation begins.
func (s *Script) Start() *State {
	return &State{script: s, attempts: map[string]int{}, keys: map[Mark]storedKey{}, messages: map[int]Delivery{}}
}

// Reset returns to the start, and keeps the memory for the next observation.
func (s *State) Reset() {
	clear(s.attempts)
	clear(s.keys)
	clear(s.messages)
	s.records = 0
}

// Answer decides the next request of the observation.
func (s *State) Answer(r Request) Answer {
	attempt := s.attempts[r.Route.target] + 1
	s.attempts[r.Route.target] = attempt
	answer := Answer{Attempt: attempt, Reply: r.Route.Reply(attempt)}
	switch {
	case r.Route.recipient:
		s.addRecipient(r, answer.Reply)
	case answer.Reply.Commit:
		s.commit(r, &answer)
	}
	return answer
}

func (s *State) commit(r Request, answer *Answer) {
	rules := s.script.idempotency
	if stored, seen := s.keys[r.Key]; seen {
		switch {
		case rules.ChangedBody != 0 && r.BodyHash != stored.body:
			answer.Reply = schema.Reply{Status: rules.ChangedBody}
		case rules.InFlight != 0 && r.At < stored.answered:
			answer.Reply = schema.Reply{Status: rules.InFlight}
		default:
			answer.Record = stored.record
		}
		return
	}

	s.records++
	answer.Commit, answer.Record = true, s.records
	switch {
	case r.Key == 0:
		answer.KeyState = schema.NoKey
	case rules == nil:
		answer.KeyState = schema.KeyIgnored
	default:
		answer.KeyState = schema.KeyStored
		// In flight is a matter of logged times, not of the clock, so that a
		// replay comes to the same answer.
		s.keys[r.Key] = storedKey{s.records, r.BodyHash, r.At + schema.Timestamp(answer.Reply.DelayMS)}
	}
}

// AtData reports whether a recipient's reply is held back until the message has
// been sent. The recipient itself is then accepted at once.
func AtData(reply schema.Reply) bool { return reply.At == "data" || reply.Fault == schema.Drop }

func (s *State) addRecipient(r Request, reply schema.Reply) {
	if !AtData(reply) && (reply.Fault != "" || reply.Status >= 400) {
		return
	}
	message, known := s.messages[r.Message]
	if !known {
		message.Reply = schema.Reply{Status: 250}
	}
	message.Accepted = append(message.Accepted, r.Seq)
	// DATA has one reply for all recipients. The first that fails decides it.
	if AtData(reply) && message.Reply.Status < 400 && message.Reply.Fault == "" {
		message.Reply = reply
	}
	s.messages[r.Message] = message
}

// Deliver decides the end of an SMTP message's DATA. A second call for the same
// message accepts no one.
func (s *State) Deliver(message int) Delivery {
	delivery := s.messages[message]
	delete(s.messages, message)
	if delivery.Reply.Status >= 400 {
		delivery.Accepted = nil
	}
	return delivery
}
