package catalog

// WhyNotForChecks says why a check may not name the process as its reaction, in words that follow
// its name. It returns "" if one may.
func (p *Process) WhyNotForChecks() string { return checkReactionError(p) }
