package process

import "rouse/shared/catalog"

// Again returns the call that gives a definition the values that an earlier run had. A parameter
// that it no longer declares is left out, and a new one gets its default. The caller sets the source.
func Again(definition *catalog.Process, earlier map[string]string) Call {
	call := Call{
		Address: earlier[catalog.ParamAddress], Data: earlier[catalog.ParamData], Message: earlier[catalog.ParamMessage],
		Check: earlier[catalog.ParamCheck], Output: earlier[catalog.ParamOutput], Given: map[string]string{},
	}
	for _, parameter := range definition.OwnParameters() {
		if value, had := earlier[parameter.Name]; had {
			call.Given[parameter.Name] = value
		}
	}
	return call
}
