package expression

// NonText says what an expression always gives, if that is true or false, or a time. Neither can
// name anything. For any other text it returns "".
func (t Text) NonText() string {
	r, _ := t.renderer()
	if p, ok := r.(*program); ok && (p.resultType == boolType || p.resultType == timeType) {
		return describe(p.resultType)
	}
	return ""
}
