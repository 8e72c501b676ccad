package edits

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"replaybench/fixtures/session"
)

// editNotebook changes one cell and writes the notebook as Jupyter does. The
// result has the same cells as the agent's, but need not have the same bytes.
func editNotebook(content string, e session.Edit) (string, error) {
	var notebook map[string]any
	dec := json.NewDecoder(strings.NewReader(content))
	dec.UseNumber()
	err := dec.Decode(&notebook)
	cells, ok := notebook["cells"].([]any)
	if err != nil || !ok {
		return "", mismatch("the file is not a notebook")
	}
	at, cell := findCell(cells, e.Cell)
	switch {
	case cell == nil && (e.Op != session.EditInsertCell || e.Cell != ""):
		return "", mismatch("the notebook has no cell %q", e.Cell)
	case e.Op == session.EditDeleteCell:
		notebook["cells"] = slices.Delete(cells, at, at+1)
	case e.Op == session.EditInsertCell:
		cell = map[string]any{"metadata": map[string]any{}}
		fillCell(cell, e)
		notebook["cells"] = slices.Insert(cells, at+1, any(cell))
	default:
		fillCell(cell, e)
	}
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", " ")
	err = enc.Encode(notebook)
	return out.String(), err
}

func findCell(cells []any, id string) (int, map[string]any) {
	for i, value := range cells {
		if cell, ok := value.(map[string]any); ok && (cell["id"] == id || id == fmt.Sprintf("cell-%d", i)) {
			return i, cell
		}
	}
	return -1, nil
}

// fillCell sets the source, and clears the output that it makes stale.
func fillCell(cell map[string]any, e session.Edit) {
	oldType, _ := cell["cell_type"].(string)
	cell["cell_type"] = cmp.Or(e.CellType, oldType, "code")
	cell["source"] = slices.AppendSeq([]string{}, strings.Lines(e.New))
	delete(cell, "outputs")
	delete(cell, "execution_count")
	if cell["cell_type"] == "code" {
		cell["outputs"], cell["execution_count"] = []any{}, nil
	}
}
