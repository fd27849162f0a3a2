# What PagerDuty would have done with the stand-in's account. In this week Ann is on call.
kind: Test
name: HighUrgencyWakesWhateverTheSeverity
start: 2027-02-03 10:00 America/New_York
for: 2h
events: {do: raise, source: Checkout, severity: info}
expect:
  - {told: user:ann, via: call, at: 3m}
  - {told: user:Ann-O, via: sms, at: 10m}
  - {told: user:ann, via: email, at: 40m}
  - {told: user:ann, via: email, times: 2}
---
kind: Test
name: OutsideSupportHoursNobodyIsWoken
start: 2027-02-03 20:00 America/New_York
for: 15m
events:
  - {do: raise, source: Invoices-Nagios}
  - {at: 11m, do: acknowledge, by: Ann-O} # An observer whom a policy pages can answer.
expect: [{told: user:ann, via: email}, {notTold: anyone, via: call}, {state: ACKNOWLEDGED}]
