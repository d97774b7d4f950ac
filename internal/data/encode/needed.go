package encode

// Needed returns the names of the columns that give features, hold the target or
// hold the weights. It is nil if columns match by position.
func (e *Encoding) Needed() []string {
	if !e.rules.Header {
		return nil
	}
	var names []string
	for _, rule := range e.rules.Columns {
		if rule.Role != unusedRole {
			names = append(names, rule.Name)
		}
	}
	return names
}

// TargetName returns the name of the training file's target, if it had one.
func (e *Encoding) TargetName() string { return e.rules.Target }
