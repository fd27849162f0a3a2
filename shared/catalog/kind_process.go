package catalog

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog/yamldoc"
	"rouse/shared/expression"
)

// A Process is a ProcessDefinition: work that Rouse can have done.
type Process struct {
	Header
	ReactionType ReactionType `json:"reactionType,omitempty"`
	Server       string       `json:"server,omitempty"`
	Queue        string       `json:"queue,omitempty"`
	Shell        string       `json:"shell,omitempty"`
	Script       string       `json:"script,omitempty"`
	Timeout      *Duration    `json:"timeout,omitempty"`
	Limit        Limit        `json:"limit,omitzero"`
	// Observe makes a check only record that it would have started the reaction.
	Observe bool `json:"observe,omitempty"`
	// Parameters end with those that the reaction type adds; see OwnParameters.
	Parameters []Parameter `json:"parameters,omitempty"`
	// Secrets maps the environment variables of its scripts to the names of secrets.
	Secrets    map[string]string `json:"secrets,omitempty"`
	Activities []Activity        `json:"activities,omitempty"`
}

// FleetLimit is the rate limit of automatic runs over all servers. It is the zero Limit, for
// none, if the process repairs nothing and was given no limit.
func (p *Process) FleetLimit() Limit {
	if !p.Repairs() {
		return p.Limit
	}
	return cmp.Or(p.Limit, Limit{Runs: 10, Per: 10 * time.Minute})
}

const maxDefaultsBytes = 32 << 10

func (p *Process) validate(f yamldoc.Field) {
	oneOf(f.At("reactionType"), &p.ReactionType, reactionTypes...)
	if p.Observe && !p.ReactionType.servesChecks() && !f.At("reactionType").Refused() {
		f.At("observe").Errorf("is only for a reaction of type Check or Any; remove it")
	}
	oneOf(f.At("shell"), &p.Shell, shells...)
	validateServerOrQueue(f, p.Server, p.Queue)
	atLeastASecond(f.At("timeout"), p.Timeout)
	p.validateParameters(f.At("parameters"))
	p.validateSecrets(f.At("secrets"))
	p.validateSteps(f)
}

// needsInput says why a caller that gives no parameters cannot start the process, or "".
func (p *Process) needsInput(caller string) string {
	for _, parameter := range p.Parameters {
		if parameter.Required && parameter.Default == "" {
			return "requires the parameter " + parameter.Name + ", which " + caller + " cannot give; add a default"
		}
	}
	return ""
}

// parameterNames are those that the process declares and those that it is given.
func (p *Process) parameterNames() []string {
	var names []string
	for _, parameter := range p.Parameters {
		names = append(names, parameter.Name)
	}
	return names
}

func (p *Process) validateParameters(f yamldoc.Field) {
	var kept []Parameter
	builtIn, names, size := p.ReactionType.builtInParameters(), uniqueNames{}, 0
	for i, parameter := range p.Parameters {
		name := f.Item(i, parameter.Name).At("name")
		// Windows ignores the case of environment variables.
		if standard, ok := among(parameter.Name, builtIn); ok {
			if parameter != (Parameter{Name: standard}) {
				name.Warn("is that of a parameter which every such reaction is given, so this one is replaced by " + standard)
			}
			continue
		}
		validateVariableName(name, parameter.Name)
		if len(p.Activities) > 0 && (parameter.Name == expression.VariableReply || parameter.Name == expression.VariableOutput) {
			name.Errorf("is that of the variable which holds the last activity's %s; choose another", parameter.Name)
		}
		names.add(name, parameter.Name)
		size += len(parameter.Default)
		kept = append(kept, parameter)
	}
	for _, name := range builtIn {
		kept = append(kept, Parameter{Name: name})
	}
	p.Parameters = kept
	if size > maxDefaultsBytes {
		f.Errorf("have defaults of %d bytes in all; the limit is %d KiB", size, maxDefaultsBytes>>10)
	}
}

func (p *Process) references(f yamldoc.Field) []reference {
	references := placeReferences(f, p.Server, p.Queue, slices.ContainsFunc(p.written(), func(a Activity) bool {
		return a.isPlacelessScript()
	}))
	for i, a := range p.Activities {
		references = append(references, a.references(f.At("activities").Item(i, a.Name))...)
	}
	return references
}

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
