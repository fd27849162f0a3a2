kind: AlertSource
name: Prometheus
team: web
routes:
  - {when: labels.team == "db", team: db, groupBy: [labels.alertname]}
  - {when: labels.alertname == "DiskFilling", severity: warning}
---
{kind: Team, name: web, members: [ann, bob], escalation: Web}
---
{kind: Team, name: db, members: [cat, dan], escalation: Db}
---
{kind: AlertEscalation, name: Web, address: "schedule:Web", delay: DELAY, next: Manager}
---
{kind: AlertEscalation, name: Db, address: "schedule:Db", delay: DELAY, next: Manager}
---
{kind: AlertEscalation, name: Manager, address: manager@example.com}
---
{kind: Schedule, name: Web, timezone: Europe/London, rotations: [{users: [ann, bob], start: "2020-01-06 09:00", every: 1w}]}
---
{kind: Schedule, name: Db, timezone: America/New_York, rotations: [{users: [cat, dan], start: "2020-01-06 09:00", every: 1d}]}
---
{kind: MaintenanceWindow, name: Patching, match: {team: db}, during: Sun 02:00-04:00, timezone: UTC}
---
{kind: InhibitRule, name: SiteDown, cause: labels.alertname == "SiteDown", effect: labels.alertname == "Slow", equal: [labels.site]}
---
{kind: User, name: ann, email: ann@example.com}
---
{kind: User, name: bob, email: bob@example.com}
---
{kind: User, name: cat, email: cat@example.com, timezone: Asia/Tokyo}
---
{kind: User, name: dan, email: dan@example.com}
