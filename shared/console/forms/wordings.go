package forms

import (
	"cmp"
	"regexp"
	"strings"

	"rouse/shared/catalog"
)

// A wording is what a form needs of a field beyond the catalog's description. All of it is optional.
type wording struct {
	// hint replaces a description that is about YAML, or too long for a form.
	label, hint string
	// noun is what one row or pair is called. nameLabel and valueLabel head the two halves of a pair.
	noun, nameLabel, valueLabel string
	// absent says what it means to choose nothing, and asChoice is the field among its alternatives.
	absent, asChoice string
	optionLabels     map[string]string
	// onlyWith lists the alternatives with which the field has a use.
	onlyWith string

	// suggest offers values without excluding others. builtIn are names that need no definition,
	// and accepts leaves out the definitions that would be refused.
	suggest func(*pickers) []string
	builtIn []string
	accepts func(catalog.Definition) bool

	// long is for several lines, and wide for one long one. In a text whose spacesCount, none is trimmed.
	long, wide, spacesCount bool
	// A list is ordered if its order matters, and unordered if it can be shown as checkboxes.
	ordered, unordered bool
	// secret is set for the name of a secret, and derived for what is never read back.
	secret, derived bool
	// valueHint and isValid are about the value of that secret.
	valueHint string
	isValid   func(string) bool
}

// commonFields lists the fields that come first, in their order. The others are folded away,
// unless they are required. An object that is not listed shows them all.
var commonFields = map[string]string{
	"AlertEscalation":   "name address delay next",
	"AlertSource":       "name team escalation routes",
	"Route":             "when team escalation severity",
	"Mapping":           "summary key severity resolved",
	"ProcessServer":     "name agentless checkSets checks labels",
	"Check":             "name process service socket http command nagios logfile pattern every reaction",
	"CheckSet":          "name checks",
	"ProcessDefinition": "name reactionType server queue script activities parameters",
	"Activity":          "name script task email operatorMessage http lambda automation onComplete onAbort",
	"HTTPRequest":       "method url json bearerSecret",
	"Queue":             "name servers users",
	"RemoteSystem":      "name url secret user",
	"User":              "name email phone roles timezone channels notify",
	"Team":              "name escalation members",
	"Role":              "name applications privileges",
	"Schedule":          "name timezone rotations",
	"Rotation":          "users start every during",
	"Channel":           "name secret url webhook slack",
	"Heartbeat":         "name source every cron timezone grace",
	"MaintenanceWindow": "name during timezone match",
	"InhibitRule":       "name cause effect equal",
	"PhoneProvider":     "name accountSid from secret",
	"SlackApp":          "name secret signingSecret appSecret",
	"IdentityProvider":  "name issuer clientId secret",
	"Settings":          "name retention digest notify",
}

var (
	someHours     = examples("Mon-Fri 09:00-17:00", "Mon-Fri 18:00-09:00", "Sat,Sun", "Fri 18:00-Mon 09:00", "Sun 02:00-04:00")
	someVariables = examples("check", "server", "source", "key", "severity", "summary", "labels.team")
	someTests     = examples(`severity == "critical"`, `labels.team == "db"`)
	anyReaction   = reactionOf("Any", "Check")
)

const hoursHint = "Write hours such as Mon-Fri 09:00-17:00 or Fri 18:00-Mon 09:00, and join several with a semicolon."

// wordings holds those of Object.key, and of a key in any object.
var wordings = map[string]wording{
	"name":          {hint: "Letters, digits, dots, dashes and underscores."},
	"description":   {hint: "For the people who read this.", wide: true},
	"application":   {hint: "Groups definitions, so that a role can be limited to them.", suggest: (*pickers).applications},
	"aliases":       {label: "Other names", hint: "Other names by which senders know it, such as its id in Opsgenie."},
	"timezone":      {label: "Time zone", suggest: (*pickers).zones},
	"during":        {label: "Hours", suggest: someHours},
	"escalation":    {label: "First stage"},
	"url":           {label: "URL", wide: true},
	"ca":            {label: "Private authority", long: true, onlyWith: "http"},
	"secret":        {secret: true},
	"bearerSecret":  {label: "Bearer token", secret: true, onlyWith: "http"},
	"secretHeaders": {label: "Secret headers", noun: "header", nameLabel: "Header", valueLabel: "Secret", secret: true, onlyWith: "http"},
	"secrets":       {noun: "secret", nameLabel: "Variable", valueLabel: "Secret", secret: true, onlyWith: "command nagios script activities"},
	"headers":       {hint: "Headers to send with the request.", noun: "header", nameLabel: "Header", onlyWith: "http"},
	"status":        {label: "Statuses that pass", hint: "By default any from 200 to 299 does.", onlyWith: "http"},
	"script":        {long: true},
	"shell":         {absent: "Default"},
	"settle":        {label: "Time to take effect"},
	"limit":         {label: "Most runs"},
	"checks":        {hint: "What is tested, again and again. A check that keeps failing raises an alert.", noun: "check"},
	"notify":        {label: "Notification steps", noun: "step"},
	"groupBy":       {label: "Group by", hint: "Alerts that agree in all of these, such as check or labels.team, share one escalation.", absent: "Do not group", suggest: someVariables},
	"parameters":    {noun: "parameter", nameLabel: "Parameter"},
	"reaction":      {hint: "The process to try before anyone is paged.", accepts: anyReaction},

	"AlertEscalation.address":        {label: "Pages", hint: "Pick a schedule, a team, a person or a channel, or type a mail address. With none, the stage only waits.", suggest: (*pickers).addresses, wide: true},
	"AlertEscalation.delay":          {label: "Wait for an answer", hint: "How long until the next stage, such as 15m."},
	"AlertEscalation.next":           {label: "Next stage", absent: "None: the chain ends"},
	"AlertEscalation.nextExpression": {label: "Next stage by expression", wide: true},
	"AlertEscalation.postAlert":      {label: "Post-alert script", long: true},
	"AlertEscalation.actionSubject":  {builtIn: []string{catalog.Administrator}},

	"AlertSource.team":                 {hint: "The team that owns the alerts. They page as the team does, unless you choose a first stage."},
	"AlertSource.escalation":           {label: "First stage", hint: "With neither a team nor a first stage, nobody is paged.", absent: "The team's"},
	"AlertSource.type":                 {hint: "An adhoc source takes what is sent to it. The other types take the alerts that Rouse raises itself."},
	"AlertSource.when":                 {label: "Condition", suggest: someTests, wide: true},
	"AlertSource.message":              {label: "Subject of the mail", hint: "By default it is the alert's summary, and the labels that identify it.", wide: true},
	"AlertSource.escalationExpression": {label: "First stage by expression", wide: true},
	"AlertSource.severities":           {label: "Senders' severities", hint: "What the senders' own words mean, such as sev2 for error.", noun: "word", nameLabel: "Word", valueLabel: "Severity"},
	"AlertSource.ackTimeout":           {label: "Acknowledgement lasts"},
	"AlertSource.autoResolve":          {label: "Expire after", hint: "How long after its last report an alert is closed. Keep it well over the time between the sender's repeats. By default none expires."},
	"AlertSource.routes":               {hint: "The first route that matches gives an alert its own team, stage or severity. Other alerts go as set above.", noun: "route"},
	"AlertSource.replies":              {noun: "reply"},
	"AlertSource.server":               {label: "Reaction's server", suggest: (*pickers).servers},
	"AlertSource.mapping":              {label: "JSON mapping", hint: "How to make an alert of any JSON that is sent to /v1/webhooks/json. Leave it blank for other senders."},
	"Mapping.summary":                  {wide: true},
	"Mapping.resolved":                 {label: "Resolved when", wide: true},
	"Mapping.labels":                   {noun: "label"},
	"Mapping.links":                    {noun: "link", nameLabel: "Text", valueLabel: "URL"},
	"Route.when":                       {label: "Condition", hint: `Such as labels.team == "db". With none, the route takes all that are left.`, suggest: someTests, wide: true},
	"Route.team":                       {hint: "The team that owns these alerts.", absent: "The source's"},
	"Route.escalation":                 {label: "First stage", hint: "Where they start to escalate.", absent: "The team's, or the source's"},
	"Route.severity":                   {hint: "Replaces what the sender says.", absent: "The sender's"},
	"Route.reaction":                   {hint: "The process to try before anyone is paged.", absent: "The source's", accepts: anyReaction, builtIn: []string{"none"}},
	"Route.server":                     {label: "Reaction's server", suggest: (*pickers).servers},
	"Reply.name":                       {hint: "What people read on the button."},
	"Reply.run":                        {label: "Reaction", hint: "The process that the reply starts.", accepts: reactionOf("Any")},

	"ProcessServer.labels":     {hint: "The server's alerts get these, such as team with the value db.", noun: "label"},
	"ProcessServer.agentless":  {label: "It has no agent", hint: "Rouse itself runs the checks, which must be of a URL or a port."},
	"ProcessServer.checkSets":  {unordered: true},
	"Check.name":               {hint: "It must be unique on the server."},
	"Check.process":            {asChoice: "A process is running"},
	"Check.service":            {asChoice: "A service is running"},
	"Check.socket":             {label: "Host and port", asChoice: "A port is open", hint: "Such as 127.0.0.1:5432."},
	"Check.http":               {label: "URL", asChoice: "A URL answers", hint: "It cannot hold a user name or a password.", wide: true},
	"Check.command":            {asChoice: "A command succeeds", long: true},
	"Check.nagios":             {label: "Plugin's command line", asChoice: "A Nagios plugin", wide: true},
	"Check.logfile":            {label: "Log file", asChoice: "A log has no matching line", hint: "An absolute path, or a glob such as /var/log/shop-*.log.", wide: true},
	"Check.pattern":            {hint: "A regular expression. A line of a log fails if it matches, and the answer of a URL fails unless it does.", onlyWith: "logfile http", spacesCount: true, wide: true},
	"Check.certificateWarning": {onlyWith: "http"},
	"Check.clearAfter":         {hint: "How long after the last match it passes again. Without it, the check fails until its alert is resolved.", onlyWith: "logfile"},
	"Check.every":              {label: "Run every", hint: "Such as 5m."},
	"Check.failures":           {label: "Failures in a row"},

	"ProcessDefinition.reactionType": {hint: "What may start it. A failed check may start a Check. A source, a reply or a person may also start an Any."},
	"ProcessDefinition.server":       {hint: "With no server and no queue, a script runs on the server whose check failed."},
	"ProcessDefinition.queue":        {hint: "In place of a server, any member of this queue."},
	"ProcessDefinition.script":       {asChoice: "One script", hint: "It reads its parameters from environment variables.", long: true},
	"ProcessDefinition.activities":   {asChoice: "Several activities", noun: "activity"},
	"ProcessDefinition.observe":      {label: "Only observe", hint: "Records that the process would have started, and does not start it."},
	"Parameter.name":                 {hint: "Also the name of its environment variable."},
	"Parameter.required":             {hint: "The process does not start without a value."},
	"Activity.task":                  {long: true},
	"Activity.http":                  {label: "HTTP request"},
	"Activity.lambda":                {label: "Lambda function"},
	"Activity.automation":            {label: "SSM Automation"},
	"Activity.shell":                 {absent: "The process's", onlyWith: "script"},
	"Activity.onComplete":            {label: "If it completes"},
	"Activity.onAbort":               {label: "If it aborts"},
	"Email.body":                     {long: true},
	"OperatorMessage.source":         {accepts: isAdhoc},
	"OperatorMessage.details":        {long: true},
	"OperatorMessage.replies":        {ordered: true},
	"HTTPRequest.method":             {absent: "Default"},
	"HTTPRequest.json":               {label: "JSON body", hint: "Each string in it is a template."},
	"LambdaCall.payload":             {hint: "The event, as JSON. Each string in it is a template."},
	"Queue.servers":                  {unordered: true},
	"Queue.users":                    {builtIn: []string{catalog.Administrator}, unordered: true},

	"RemoteSystem.pusher":               {accepts: reactionOf("Pusher")},
	"RemoteSystem.pushAcceptor":         {accepts: reactionOf("PushAcceptor")},
	"RemoteSystem.promoteFurtherPusher": {accepts: reactionOf("PromoteFurtherPusher")},

	"User.email":          {hint: "They are paged, and sign in, at this address."},
	"User.phone":          {hint: "With its country code, such as +44 7700 900123."},
	"User.timezone":       {label: "Time zone", hint: "For the notices of their shifts.", suggest: (*pickers).zones},
	"User.channels":       {hint: "Chats and phone apps that also reach them.", unordered: true},
	"User.notify":         {label: "Notification steps", noun: "step", hint: "How a page reaches them. With no steps here or in the settings they are mailed, and for an error or worse their channels are paged and their phone is called after a minute."},
	"User.roles":          {hint: "An operator can acknowledge and resolve. A viewer can only look.", builtIn: []string{catalog.RoleOperator, catalog.RoleViewer, catalog.RoleAdmin}, unordered: true},
	"NotifyStep.by":       {label: "Reach them by", hint: "Tick one or more.", suggest: (*pickers).ways, unordered: true, optionLabels: map[string]string{"email": "Mail", "channels": "Their channels", "slack": "Slack", "sms": "Text", "call": "Call"}},
	"NotifyStep.after":    {hint: "How long after the page, such as 5m."},
	"NotifyStep.severity": {label: "Least severity", hint: "By default info for mail, and error for the other ways.", absent: "Default"},
	"Team.members":        {hint: "Being a member grants no privilege.", unordered: true, wide: true},
	"Team.escalation":     {label: "First stage", hint: "Where the team's alerts start to escalate.", absent: "None: page all the members"},
	"Role.privileges":     {hint: "What the role allows.", unordered: true},
	"Role.applications":   {hint: "Where the privileges hold. With none, they hold everywhere.", suggest: (*pickers).applications},

	"Schedule.overlap":      {label: "When rotations overlap", hint: "Who is on call when several are in force.", optionLabels: map[string]string{"last": "The last one counts", "all": "All of them count"}},
	"Schedule.rotations":    {hint: "If none is in force, nobody is on call.", noun: "rotation"},
	"Schedule.shiftNotices": {optionLabels: map[string]string{"true": "Yes", "false": "No"}},
	"Rotation.users":        {label: "People, in turn", hint: "A person may be listed twice. For an empty turn, pick nobody.", builtIn: []string{"nobody"}, ordered: true, wide: true},
	"Rotation.start":        {label: "First turn starts", hint: "Handoffs keep this time of day."},
	"Rotation.every":        {label: "Turn lasts", hint: "Such as 12h, 1d, 1w or 1mo.", suggest: examples("12h", "1d", "1w", "2w", "1mo")},
	"Rotation.during":       {label: "Hours", hint: "With none, it is in force all week. " + hoursHint, suggest: someHours, wide: true},
	"Rotation.from":         {label: "In force from", hint: "If that is after the first turn starts."},
	"Rotation.end":          {label: "In force until"},
	"Rotation.elapsed":      {label: "Count elapsed time", hint: "Handoffs then move by an hour when the clocks change."},
	"Rotation.recurrence":   {label: "Days of shifts", hint: "In place of a turn's length, an iCalendar RRULE such as FREQ=MONTHLY;BYDAY=1SA."},
	"Rotation.lasts":        {label: "Shift lasts", hint: "How long the shift of each of those days lasts."},

	"Channel.secret": {
		label: "Secret URL", asChoice: "A URL that is kept secret", hint: "The name of the secret that holds the URL.", secret: true, isValid: catalog.IsChannelURL,
		valueHint: "A webhook's https:// URL, or one in shoutrrr's format, such as ntfy://:TOKEN@ntfy.example.com/pager.",
	},
	"Channel.url":     {label: "URL", asChoice: "A service's URL with no credential", hint: "In shoutrrr's format, such as ntfy://ntfy.example.com/pager.", wide: true},
	"Channel.webhook": {label: "Webhook URL", asChoice: "A webhook with no credential", hint: "Rouse posts its own JSON to it.", wide: true},
	"Channel.slack":   {label: "Conversation id", asChoice: "A Slack conversation", hint: "Such as C0123456789. The Slack app posts to it."},
	"Channel.events":  {label: "Further events", hint: "What a webhook gets besides pages and resolutions. Chats get every event.", unordered: true},

	"Heartbeat.every":    {label: "Time between pings", asChoice: "At an interval", hint: "Such as 1h or 1d."},
	"Heartbeat.cron":     {label: "Cron line", asChoice: "On a cron schedule", hint: "Five fields, such as 0 2 * * *, or @daily."},
	"Heartbeat.timezone": {label: "Time zone", hint: "That of the machine which runs the job.", suggest: (*pickers).zones, onlyWith: "cron"},
	"Heartbeat.grace":    {hint: "How late a ping may be. By default 5m, or the time between pings if that is shorter."},
	"Heartbeat.maxRun":   {label: "Longest run"},
	"Heartbeat.source":   {hint: "Its alert is raised on this source.", accepts: isAdhoc},
	"Heartbeat.pingedBy": {label: "Also pinged by", accepts: isAdhoc},
	"Heartbeat.pingUrl":  {derived: true},

	"MaintenanceWindow.during": {label: "Hours", hint: hoursHint, suggest: someHours},
	"MaintenanceWindow.match": {
		label: "Alerts to hold", noun: "condition", nameLabel: "Field or label", valueLabel: "Matches", suggest: examples("server", "check", "source", "key", "severity"),
		hint: "Such as server and db*. All must fit. Commas separate alternatives, and a field that ends in ! is negated.",
	},
	"InhibitRule.cause":         {suggest: someTests, wide: true},
	"InhibitRule.effect":        {suggest: someTests, wide: true},
	"InhibitRule.equal":         {label: "Must agree in", hint: "Such as server or labels.site.", suggest: someVariables},
	"PhoneProvider.accountSid":  {label: "Account SID"},
	"PhoneProvider.secret":      {label: "Auth token", secret: true},
	"SlackApp.secret":           {label: "Bot token", secret: true},
	"SlackApp.signingSecret":    {secret: true},
	"SlackApp.appSecret":        {label: "App token", secret: true},
	"IdentityProvider.issuer":   {wide: true},
	"IdentityProvider.secret":   {label: "Client secret", secret: true},
	"Settings.name":             {hint: "It must be default."},
	"Settings.minResend":        {label: "Least time between repeats"},
	"Settings.digest":           {label: "Alerts before a digest"},
	"IdentityProvider.clientId": {label: "Client id"},
}

var capital = regexp.MustCompile(`[A-Z]`)

func wordingOf(object, key string) wording {
	w, own := wordings[object+"."+key]
	if !own {
		w = wordings[key]
	}
	words := strings.ToLower(capital.ReplaceAllString(key, " $0"))
	w.label = cmp.Or(w.label, strings.ToUpper(words[:1])+words[1:])
	w.noun = cmp.Or(w.noun, strings.TrimSuffix(words, "s"))
	return w
}
