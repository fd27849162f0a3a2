//go:build peers

package console

const oneOfEverything = `
kind: AlertSource
name: Databases
escalation: Duty
replies: [{name: Fail over, run: Failover}, {name: Wait}]
---
kind: AlertSource
name: Storage
escalation: Duty
groupBy: labels.team
---
kind: AlertSource
name: Checks
type: check
escalation: Duty
---
kind: AlertEscalation
name: Duty
address: schedule:Primary
delay: 15m
next: Backup
---
kind: AlertEscalation
name: Backup
address: user:ben
delay: 15m
next: Manager
---
kind: AlertEscalation
name: Manager
address: it-manager@example.com
delay: 30m
next: Duty
---
kind: Schedule
name: Primary
timezone: Europe/London
rotations:
  - {users: [ana, ben], start: "2026-01-05 09:00", every: 1d}
---
kind: User
name: ana
email: ana@example.com
roles: [operator]
---
kind: User
name: ben
email: ben@example.com
roles: [operator]
---
kind: ProcessServer
name: db1
checks:
  - {name: postgres, command: pg_isready, reaction: RestartDatabase}
  - {name: disk, command: "true"}
---
kind: ProcessDefinition
name: RestartDatabase
reactionType: Check
script: echo restarted
---
kind: ProcessDefinition
name: Failover
reactionType: Any
activities:
  - {name: ByHand, task: Promote the standby, queue: People}
---
kind: Queue
name: People
users: [ana]
`
