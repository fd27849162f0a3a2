package access

import "rouse/shared/catalog"

// redirection treats an edit to a Channel as an edit to each User who has it. The
// Channel decides where their pages go, and those hold links that act in their name.
func (r *review) redirection(change catalog.Change) (lacks []missingPrivileges) {
	if change.Action != catalog.Update || change.Ref.Kind != catalog.KindChannel || onlyDescriptionChanged(change) {
		return nil
	}
	for _, link := range r.Before.LinksTo(change.Ref) {
		if link.From.Kind == catalog.KindUser && len(lacks) < maxLines {
			user := r.Before.User(link.From.Name)
			lacks = append(lacks, explained("it reaches "+r.before.name(user)+", to whom ", r.before.ofUser(user.Name))...)
		}
	}
	return lacks
}
