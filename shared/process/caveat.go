package process

// Caveat warns that an aborted activity may yet be at work, or returns "".
func (a *Activity) Caveat() string {
	switch {
	case a.Unconfirmed:
		return "its agent has not confirmed that the script has stopped, so it may still be running"
	case a.Execution != "" && a.OutcomeUnknown():
		return "execution " + a.Execution + " has not been stopped"
	case a.OutcomeUnknown():
		return "the call had been made, and may have taken effect"
	}
	return ""
}
