# What Opsgenie would have done with the stand-in's account. In this week Ann is on call.
kind: Test
name: DelaysCountFromTheStart
start: 2027-02-03 20:00 Europe/London
for: 2h
events: {do: raise, source: Prometheus, severity: P3}
expect:
  - {team: DB-team-2}
  - {told: user:ann, at: 0s}
  - {told: user:ann, via: call, at: 2m}
  - {told: [user:bob, user:dee], at: 5m}
  - {told: user:cy, at: 1h}
---
kind: Test
name: MinorAlertsGoElsewhereByDay
start: 2027-02-03 10:00 Europe/London
for: 2h
events: {do: raise, source: Prometheus, severity: P3, labels: {priority: P3}}
expect: [{told: user:dee, at: 0s}, {notTold: user:ann}]
---
kind: Test
name: APolicyRaisesThePriority
start: 2027-02-03 10:00 Europe/London
for: 10m
events:
  - {do: raise, source: Prometheus, summary: Index corrupted, severity: P5}
  - {at: 1m, do: acknowledge, by: ann}
expect: [{told: user:ann, at: 0s}, {notTold: user:dee}]
---
kind: Test
name: ARuleThatNotifiesNobodyIsQuiet
for: 2h
events: {do: raise, source: Prometheus, labels: {tags: "a,staging"}}
expect: {notTold: anyone}
---
kind: Test
name: ANamedTeamWaitsAndRepeats
for: 1h
events: {do: raise, source: Default-API, labels: {responders: "team:t-web"}}
expect: [{notTold: anyone, before: 2m}, {told: user:dee, via: email, at: 2m}, {told: user:dee, via: email, at: 14m}, {told: user:dee, via: email, times: 2}]
---
kind: Test
name: AClashingTeamKeepsItsOldName
for: 1m
events: {do: raise, source: Default-API, labels: {responders: "team:DB team"}}
expect: {team: DB-team-2}
---
kind: Test
name: EveryResponderOfAnIntegrationIsPaged
for: 5m
events: {do: raise, source: Datadog--EU-}
expect: [{told: user:cy, via: call, at: 0s}, {told: user:dee, at: 2m}]
---
kind: Test
name: ASuppressedIntegrationIsQuiet
for: 1h
events: {do: raise, source: Trial}
expect: {notTold: anyone}
---
kind: Test
name: TheFirstMatchingRuleSparesBobsPhone
start: 2027-02-10 20:00 Europe/London
for: 4m
events: {do: raise, source: Prometheus, severity: P4}
expect: [{told: user:bob, via: email}, {notTold: user:bob, via: call}]
---
kind: Test
name: ASecondTeamIsPagedThroughItsRouting
start: 2027-02-03 20:00 Europe/London
for: 5m
events: {do: raise, source: Default-API, labels: {responders: "team:t-web,team:t-db"}}
expect: {told: [user:dee, user:ann]}
