kind: Test
name: AbsentAgentsRaiseNothing
for: 52w
events: {do: fail, server: db1, check: postgres, repair: works}
expect: [{notTold: anyone}, {timeline: Raised by, times: 1}]
---
kind: Test
name: FailedRepairPagesAtOnce
for: 52w
events: {do: fail, server: db1, check: postgres, repair: fails, takes: 5s}
expect: [{told: duty@example.com, at: 5s, stage: Duty}, {timeline: exit status 1}, {told: anyone, times: 3}]
---
kind: Test
name: HungRepairTimesOut
for: 1h
events: {do: fail, server: db1, check: postgres, repair: hangs}
expect: [{told: duty@example.com, at: 2m}, {timeline: timed out after 2m}]
---
kind: Test
name: RecoveryWithinSettleWakesNobody
for: 1h
events:
  - {do: fail, server: db1, check: postgres}
  - {at: 45s, do: recover, server: db1, check: postgres}
expect: {notTold: anyone}
---
kind: Test
name: WarningRunsNoReaction
for: 1m
events: {do: fail, server: db1, check: postgres, status: warn, repair: works}
expect: {told: duty@example.com, at: 0}
---
kind: Test
name: ResolvedByHandButStillFailing
for: 10m
events:
  - {do: fail, server: db1, check: disk}
  - {at: 5m10s, do: resolve}
expect: [{told: duty@example.com, times: 2}, {told: duty@example.com, at: 5m30s}]
---
kind: Test
name: LostAgent
for: 1w
events:
  - {at: 1h, do: loseAgent, server: db1}
  - {do: fail, server: db1, check: disk}
  - {at: 2h, do: restoreAgent, server: db1}
expect:
  - {told: fallback, times: 1}
  - {told: fallback, after: 1h1m30s, by: 1h2m30s}
  - {timeline: Resolved by its agent coming back, at: 2h}
  - {notTold: duty@example.com, before: 2h}
  - {told: duty@example.com, at: 2h}
---
kind: Test
name: AgentLostDuringRepair
for: 10m
events:
  - {do: fail, server: db1, check: postgres, repair: works, takes: 1m}
  - {at: 30s, do: loseAgent, server: db1}
expect: {told: duty@example.com, after: 2m, before: 3m}
---
kind: Test
name: FaultyChainRaisesASystemAlert
for: 1h
events: {do: raise, source: Faulty, labels: {team: web}}
expect: [{told: web@teams.example.com, at: 0}, {told: fallback, at: 5m}, {notTold: wed@teams.example.com}]
---
kind: Test
name: ReplyRunsItsReaction
for: 1h
events:
  - {do: raise, source: Ops}
  - {at: 1m, do: reply, reply: drain it}
activities: {process: Drain, takes: 30s}
expect: [{timeline: Drain (process 1) is COMPLETED, at: 1m30s}, {notTold: backup@example.com}]
---
kind: Test
name: AnswersSelectTheirAlert
for: 1h
events:
  - {do: raise, source: Ops, key: one}
  - {do: raise, source: Checks, server: db1}
  - {at: 1m, do: ack, key: one}
  - {at: 2m, do: Escalate, source: Checks}
expect: [{told: [backup@example.com, Manager@Example.com], at: 2m}, {notTold: anyone, after: 2m}]
---
kind: Test
name: Unrouted
for: 1h
events: {do: raise, source: Nowhere}
expect: [{notTold: anyone}, {timeline: "Nobody is paged: AlertSource Nowhere has no escalation"}]
