# With three-stage.yaml and a RemoteSystem, this has every kind of definition.
{kind: Settings, name: default, retention: 30d, sessionLease: 2m}
---
{kind: Role, name: Readers, privileges: [Alert.View], applications: [Shop]}
---
{kind: User, name: ann, email: ann@example.com, channels: Room, roles: [operator, Readers]}
---
{kind: User, name: bob, email: bob@example.com}
---
{kind: Channel, name: Room, webhook: "https://chat.example.com/rouse"}
---
kind: Schedule
name: Primary
timezone: Europe/London
rotations: [{users: [ann, bob], start: 1999-12-06 08:30, every: 1w, during: Mon-Sun 00:00-23:00}]
---
{kind: AlertEscalation, name: OnCall, address: ["schedule:Primary", "channel:Room"]}
---
{kind: AlertSource, name: Storms, escalation: OnCall, groupBy: labels.team, ackTimeout: 4h}
---
{kind: AlertSource, name: Agents, type: server}
---
{kind: Heartbeat, name: Nightly, cron: "0 2 * * *", grace: 1h, source: Ops}
---
{kind: CheckSet, name: Linux, checks: [{name: sshd, process: sshd}]}
---
kind: ProcessServer
name: db1
labels: {team: db}
checkSets: Linux
checks: [{name: postgres, command: pg_isready, reaction: Restart}]
---
{kind: ProcessDefinition, name: Restart, reactionType: Check, script: "true", secrets: {PASSWORD: prod}}
---
{kind: Queue, name: People, users: [ann, bob]}
---
kind: ProcessDefinition
name: Chore
activities:
  - {name: Tell, email: {to: bob@example.com, subject: The tape is full}, onComplete: Do}
  - {name: Do, task: Change the tape, queue: People, onComplete: Ask}
  - {name: Ask, operatorMessage: {source: Storms, summary: Is it running, replies: [Yes, No]}}
---
{kind: PhoneProvider, name: twilio, accountSid: AC00000000000000000000000000000000, secret: twilio-token, from: "+15550199", url: "https://twilio.example.com"}
---
{kind: SlackApp, name: slack, secret: slack-bot, signingSecret: slack-signing}
---
{kind: IdentityProvider, name: Okta, issuer: "https://sso.example.com", clientId: rouse, secret: sso}
---
{kind: MaintenanceWindow, name: Patching, match: {server: db1}, during: Sun 02:00-04:00, timezone: Europe/London}
---
{kind: InhibitRule, name: DatabaseDown, cause: 'labels.alertname == "PostgresDown"', effect: 'labels.tier == "web"', equal: [labels.site]}
---
{kind: User, name: cat, email: cat@example.com, roles: operator}
---
{kind: User, name: dan, email: dan@example.com, phone: "+15550100", timezone: Asia/Tokyo, notify: [{by: call}]}
---
{kind: Team, name: payments, members: [cat, dan], escalation: PaymentsFirst}
---
{kind: AlertEscalation, name: PaymentsFirst, address: "user:cat"}
---
{kind: Channel, name: WarRoom, slack: C0ROOM}
---
{kind: AlertEscalation, name: InSlack, address: "channel:WarRoom", delay: 4h, next: Morning}
---
{kind: AlertEscalation, name: Morning, address: "team:payments", during: Mon-Fri 09:00-17:00, timezone: Europe/London}
---
kind: AlertSource
name: Routed
escalation: InSlack
autoResolve: 24h
routes: [{when: labels.team == "payments", team: payments}]
---
{kind: ProcessDefinition, name: RestartPod, reactionType: Any, activities: {name: Restart, script: "true", server: db1}}
---
{kind: AlertSource, name: Reacting, escalation: StageOne, reaction: RestartPod, settle: 5m}
---
{kind: InhibitRule, name: Network, cause: 'summary in ["The switch is down", "The uplink is down"]', effect: 'summary == "The rack is unreachable"'}
---
kind: AlertSource
name: Mapped
escalation: StageOne
mapping: {summary: "${body.title}", key: "${body.id}", labels: {service: "${body.service}"}, resolved: body.status == "ok"}
---
{kind: Team, name: Night-Shift, aliases: [Night Shift], members: [cat], escalation: StageOne}
---
{kind: Heartbeat, name: Export, every: 30d, source: Ops, pingedBy: Mapped}
---
{kind: ProcessDefinition, name: Tidy, activities: [{name: Do, task: Tidy the rack}]}
