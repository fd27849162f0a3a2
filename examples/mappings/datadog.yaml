# Datadog's monitors.
#
# In Datadog's Webhooks integration, add a webhook named rouse, and write @webhook-rouse in
# the message of each monitor that should page. Keep it outside {{#is_alert}}, or the
# recovery is not sent.
#
#   URL:            https://rouse.example.com/v1/webhooks/json
#   Custom headers: {"Authorization": "Bearer TOKEN"}
#   Payload:
#     {"monitor": "$ALERT_ID", "scope": "$ALERT_SCOPE", "transition": "$ALERT_TRANSITION",
#      "priority": "$ALERT_PRIORITY", "title": "$EVENT_TITLE", "text": "$TEXT_ONLY_MSG",
#      "host": "$HOSTNAME", "tags": "$TAGS", "link": "$LINK"}
kind: AlertSource
name: Datadog
escalation: SendersDuty
mapping:
  summary: ${body.title}
  # A monitor has one alert for each host, or whatever else it is grouped by.
  key: ${body.monitor}/${body.scope}
  # A monitor that has no priority is critical.
  severity: =Logic.if(body.transition in ["Warn", "Re-Warn"], "warning", body.priority)
  details: ${body.text}
  labels:
    host: ${body.host}
    tags: ${body.tags}
  links:
    Datadog: ${body.link}
  resolved: body.transition == "Recovered"
