package heartbeat

// Status is DOWN, RUNNING, NEW or UP.
func (s *State) Status() string {
	switch {
	case s.Alert != "":
		return "DOWN"
	case !s.StartedAt.IsZero():
		return "RUNNING"
	case s.PingedAt.IsZero():
		return "NEW"
	}
	return "UP"
}
