package catalog

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"rouse/shared/catalog/yamldoc"
)

// A Parameter is an input of a Process.
type Parameter struct {
	Name     string `json:"name"`
	Default  string `json:"default,omitempty"`
	Required bool   `json:"required,omitempty"`
}

var parameterName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,127}$`)

// Parameters become environment variables, and callers choose their values. With
// one of these, a caller would choose what code a script runs, or where it connects.
var (
	reservedPrefixes = []string{"ROUSE_", "LD_", "DYLD_", "BASH_", "COR_", "CORECLR_", "COMPLUS_", "DOTNET_"}
	reservedNames    = strings.Fields(`
		PATH HOME SHELL ENV IFS CDPATH FPATH GLOBIGNORE SHELLOPTS BASHOPTS PS4 PROMPT_COMMAND ZDOTDIR
		TMPDIR TMP TEMP LIBPATH SHLIB_PATH GCONV_PATH GLIBC_TUNABLES LOCPATH NLSPATH OPENSSL_CONF
		PATHEXT COMSPEC SYSTEMROOT SYSTEMDRIVE WINDIR USERPROFILE PSMODULEPATH ERRORLEVEL
		PYTHONPATH PYTHONHOME PYTHONSTARTUP PERLLIB PERL5LIB PERL5OPT RUBYLIB RUBYOPT NODE_PATH NODE_OPTIONS
		CLASSPATH JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS GIT_SSH GIT_SSH_COMMAND SUDO_ASKPASS SSH_ASKPASS
		HTTP_PROXY HTTPS_PROXY ALL_PROXY`)
)

// validateVariableName checks the name of something that a script finds in its environment.
func validateVariableName(f yamldoc.Field, name string) {
	upper := strings.ToUpper(name)
	switch {
	case name == "":
		f.Errorf("is missing")
	case !parameterName.MatchString(name):
		f.Errorf("%s cannot be an environment variable; use up to 128 letters, digits and _, not starting with a digit", yamldoc.Quote(name))
	case slices.Contains(reservedNames, upper),
		slices.ContainsFunc(reservedPrefixes, func(prefix string) bool { return strings.HasPrefix(upper, prefix) }):
		f.Errorf("would replace an environment variable that steers how scripts run; choose another, such as Target%s", name)
	}
}

// CheckVariableName refuses a name that Apply would refuse for a parameter, or
// for the variable of a secret.
func CheckVariableName(name string) error {
	doc := yamldoc.NewDocument(isName)
	validateVariableName(doc.Root().At("variable").Entry(name), name)
	if len(doc.Errors) > 0 {
		return errors.New(doc.Errors[0].Message)
	}
	return nil
}
