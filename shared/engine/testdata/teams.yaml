# Everything of the application Db has "Db" or "db1" in it, so that a test can tell when it is shown.
{kind: AlertEscalation, name: DbOne, application: Db, address: dba@example.com, delay: 15m, next: DbTwo}
---
{kind: AlertEscalation, name: DbTwo, application: Db, address: dba@example.com}
---
{kind: AlertSource, name: DbAlerts, application: Db, escalation: DbOne, replies: Seen}
---
{kind: ProcessServer, name: db1, application: Db, checks: {name: postgres, command: pg_isready}}
---
{kind: ProcessDefinition, name: DbVacuum, application: Db, reactionType: Any, server: db1, script: vacuumdb}
---
{kind: Queue, name: DbQueue, application: Db, servers: db1}
---
{kind: AlertEscalation, name: WebOne, application: Web, address: web@example.com}
---
{kind: AlertSource, name: WebAlerts, application: Web, escalation: WebOne}
---
{kind: ProcessServer, name: web1, application: Web}
---
{kind: User, name: olga, roles: operator}
---
{kind: User, name: vera, roles: viewer}
---
{kind: User, name: noel}
---
{kind: ProcessDefinition, name: DbChore, application: Db, activities: [{name: Do, task: Do it}]}
