# The stage that the sources in this folder page. Give them your own instead.
kind: AlertEscalation
name: SendersDuty
address: duty@example.com
---
kind: Test
name: AWSHealthPages
for: 5m
events: [{do: raise, source: AWSHealth}]
expect: [{told: duty@example.com}]
---
kind: Test
name: DatadogPages
for: 5m
events: [{do: raise, source: Datadog}]
expect: [{told: duty@example.com}]
---
kind: Test
name: SentryPages
for: 5m
events: [{do: raise, source: Sentry}]
expect: [{told: duty@example.com}]
