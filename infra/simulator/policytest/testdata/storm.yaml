{kind: Settings, name: default, digest: 1/1m}
---
{kind: User, name: ann, email: ann@example.com, channels: Hook}
---
{kind: Channel, name: Hook, webhook: "https://example.com/hook"}
---
{kind: AlertEscalation, name: One, address: user:ann}
---
{kind: AlertSource, name: Ops, escalation: One}
---
kind: Test
name: PageByDigestAndByWebhookIsOne
for: 1h
events:
  - {do: raise, source: Ops, summary: first}
  - {do: raise, source: Ops, summary: second}
  - {do: raise, source: Ops, summary: third}
expect:
  - {told: user:ann, times: 3}
  - {told: channel:Hook, at: 0s, times: 3}
  - {told: ann@example.com, at: 0s, times: 1}
  - {told: ann@example.com, at: 20s, stage: One, times: 2}
  - {timeline: in digest 1 (2 alerts), times: 2}
