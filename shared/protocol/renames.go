package protocol

// RenameRequest gives a definition a new name, in all that refers to it too.
type RenameRequest struct {
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	NewName string `json:"newName"`
	DryRun  bool   `json:"dryRun,omitempty"`
}

// UndeleteRequest brings back one deleted definition.
type UndeleteRequest struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	From   int    `json:"from,omitempty" doc:"A revision that has it. By default the latest ones are searched."`
	DryRun bool   `json:"dryRun,omitempty"`
}
