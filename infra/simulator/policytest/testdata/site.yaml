kind: ProcessServer
name: db1
labels: {team: db}
checks:
  - {name: postgres, command: pg_isready, reaction: Restart}
  - {name: disk, command: check_disk}
---
{kind: ProcessDefinition, name: Restart, reactionType: Check, script: restart, timeout: 2m}
---
{kind: ProcessDefinition, name: Drain, reactionType: Any, queue: Batch, script: drain}
---
{kind: Queue, name: Batch, servers: db1}
---
{kind: User, name: guest, roles: viewer}
---
{kind: AlertSource, name: Ops, escalation: Duty, replies: [{name: Drain it, run: Drain}]}
---
{kind: AlertSource, name: Checks, type: check, when: labels.team == "db", escalation: Duty}
---
{kind: AlertSource, name: Faulty, escalation: Astray}
---
{kind: AlertSource, name: Nowhere}
---
{kind: AlertEscalation, name: Duty, address: duty@example.com, delay: 15m, next: Backup}
---
{kind: AlertEscalation, name: Backup, address: [backup@example.com, manager@example.com]}
---
{kind: AlertEscalation, name: Astray, address: "${labels.team}@teams.example.com", delay: 5m, nextExpression: "${labels.team}Chain"}
