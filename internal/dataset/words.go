package dataset

// Words keeps each distinct text of a table once.
type Words struct {
	texts []string // of Word 1 and up
	words map[string]Word
}

// Text returns the text that a word of this table stands for.
func (w *Words) Text(word Word) string {
	if word == 0 {
		return ""
	}
	return w.texts[word-1]
}

func (w *Words) add(text []byte) Word {
	if len(text) == 0 {
		return 0
	}
	word, known := w.words[string(text)]
	if !known {
		if w.words == nil {
			w.words = map[string]Word{}
		}
		w.texts = append(w.texts, string(text))
		word = Word(len(w.texts))
		w.words[w.Text(word)] = word
	}
	return word
}
