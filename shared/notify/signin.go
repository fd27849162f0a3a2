package notify

import (
	"fmt"
	"html"
	"strings"
	"time"
)

// A SignInLink signs one user in.
type SignInLink struct{ User, URL string }

// SignIn returns the mail with a sign-in link for each user at an address. The links
// expire after lasts.
func SignIn(to string, links []SignInLink, lasts time.Duration) Mail {
	var plain, rich strings.Builder
	for _, link := range links {
		fmt.Fprintf(&plain, "Sign in to Rouse as %s:\n%s\n\n", link.User, link.URL)
		fmt.Fprintf(&rich, `<p><a href="%s">Sign in to Rouse as %s</a></p>`, html.EscapeString(link.URL), html.EscapeString(link.User))
	}
	terms := fmt.Sprintf("A link works once, within %.0f minutes. If you did not ask for it, ignore this mail and do not forward it.", lasts.Minutes())
	return Mail{To: to, Subject: "Sign in to Rouse", Text: plain.String() + terms + "\n", HTML: rich.String() + "<p>" + terms + "</p>"}
}
