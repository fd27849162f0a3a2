{kind: User, name: ann, email: ann@example.com, channels: Phone}
---
{kind: Channel, name: Phone, secret: phone}
---
{kind: Schedule, name: Days, rotations: {users: ann, during: Mon-Fri}}
---
{kind: AlertEscalation, name: One, address: schedule:Days, delay: 30m, next: Two}
---
{kind: AlertEscalation, name: Two, address: two@example.com, delay: 30m, next: Three}
---
{kind: AlertEscalation, name: Three, address: ann@example.com}
---
{kind: AlertSource, name: Checks, type: check, escalation: One, groupBy: check}
---
{kind: ProcessDefinition, name: Restart, reactionType: Check, script: restart, secrets: {PASSWORD: password}}
---
{kind: CheckSet, name: Web, checks: [{name: disk, command: df}, {name: http, command: curl, every: 1h, reaction: Restart}]}
---
{kind: ProcessServer, name: web1, checkSets: Web}
---
{kind: ProcessServer, name: web2, checkSets: Web}
---
{kind: ProcessServer, name: webless}
---
kind: Test
name: ScheduleWithNobodyIsSkipped
start: Saturday
for: 1h
events: {do: fail, server: web1, check: disk}
expect:
  - {told: two@example.com, at: 0s}
  - {told: user:ann, at: 30m, stage: Three}
  - {notTold: channel:Phone}
---
kind: Test
name: GroupIsEscalatedOnceAndEndsWithItsLastMember
for: 1h
events:
  - {do: fail, server: "web*", check: disk}
  - {at: 1m, do: escalate}
  - {at: 2m, do: recover, server: "web?", check: disk}
expect:
  - {told: [user:ann, channel:Phone, two@example.com], times: 1}
  - {timeline: Joined group 2, times: 2}
  - {timeline: its last member, at: 2m}
---
kind: Test
name: ReactionWaitsOutALongSilence
for: 31d
events:
  - {do: silence, match: {check: http}, for: 30d}
  - {do: fail, server: "web*", check: http, repair: works}
expect:
  - {notTold: anyone}
  - {timeline: "(silence 1)", times: 3}
  - {timeline: Resolved, from: 30d, by: 30d1m, times: 2}
---
kind: Test
name: EndedSilencePagesAtOnce
for: 20m
events:
  - {do: silence, match: {server: web1}, for: 1d}
  - {do: fail, server: web1, check: disk}
  - {at: 10m, do: endSilence}
expect:
  - {told: user:ann, at: 10m}
  - {notTold: anyone, before: 10m}
