# AWS Health's events, as EventBridge delivers them.
#
# Create an EventBridge rule with the pattern {"source": ["aws.health"]}. Its target is an API
# destination, whose connection has basic authentication with any user name, and the token
# as the password:
#
#   POST https://rouse.example.com/v1/webhooks/json
kind: AlertSource
name: AWSHealth
escalation: SendersDuty
severities: {issue: error, investigation: warning, scheduledChange: warning, accountNotification: info}
mapping:
  summary: ${body.detail.eventTypeCode} in ${body.detail.eventRegion}
  # One event has the same ARN in every account that it affects.
  key: =body.detail.eventArn + " " + Logic.nvl(body.detail.affectedAccount, body.account)
  severity: ${body.detail.eventTypeCategory}
  details: |
    ${body.detail.eventDescription[0].latestDescription}
    Resources: ${body.resources}
  labels:
    service: ${body.detail.service}
    region: ${body.detail.eventRegion}
    account: =Logic.nvl(body.detail.affectedAccount, body.account)
  resolved: body.detail.statusCode == "closed"
