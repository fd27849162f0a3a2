# Sentry's issue alerts and metric alerts.
#
# In Sentry, create an internal integration with this webhook URL, turn on its Alert Rule
# Action, and add it as an action to the alert rules that should page:
#
#   https://rouse.example.com/v1/webhooks/json?token=TOKEN
#
# A metric alert resolves itself. An issue alert does so only if the integration also
# subscribes to the issue webhook.
kind: AlertSource
name: Sentry
escalation: SendersDuty
mapping:
  summary: =Logic.nvl(body.data.event.title, body.data.description_title, body.data.issue.title)
  # Issues and metric alerts are numbered separately.
  key: >-
    =body.data.metric_alert.id != ""
    ? "metric/" + body.data.metric_alert.id
    : "issue/" + Logic.nvl(body.data.event.issue_id, body.data.issue.id)
  # The action of a metric alert is critical, warning or resolved.
  severity: =Logic.nvl(body.data.event.level, body.data.issue.level, body.action)
  details: =Logic.nvl(body.data.description_text, body.data.event.culprit, body.data.issue.culprit)
  labels:
    rulename: =Logic.nvl(body.data.triggered_rule, body.data.metric_alert.alert_rule.name)
  links:
    Sentry: =Logic.nvl(body.data.event.web_url, body.data.web_url, body.data.issue.web_url)
  resolved: body.action in ["resolved", "archived"]
  # These are about issues, comments and the installation. Only an alert rule should page.
  ignored: body.action in ["created", "assigned", "unresolved", "updated", "deleted"]
