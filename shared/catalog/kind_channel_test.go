package catalog_test

import (
	"slices"
	"strings"
	"testing"

	"rouse/shared/catalog"
)

func TestAChannelsEvents(t *testing.T) {
	const board = channel + "webhook: https://board.example.com\n"
	expectOneErrorEach(t, []mistake{
		{"a digest", board + "events: [digest]", "update"},
		{"misspelt", board + "events: [update, updat]", "updat"},
	})
	if got := load(t, board+"events: [Update]").Channel("Phone").Events; !slices.Equal(got, []catalog.ChannelEvent{catalog.UpdateEvent}) {
		t.Errorf("got %v", got)
	}
}

func TestAChatsAddressAsAWebhookGetsItsRightForm(t *testing.T) {
	const workflow = "webhook: https://prod-1.westus.logic.azure.com:443/workflows/abc"
	for line, form := range map[string]string{
		workflow + "?sig=hunter2":                           "teams://?host=",
		"webhook: https://hooks.slack.com/services/hunter2": "slack://",
	} {
		if got := refused(t, catalog.Empty(), channel+line).Error(); !strings.Contains(got, form) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: %s", line, got)
		}
	}
	for line, want := range map[string][]string{
		workflow:           {"teams://?host="},
		workflow + "#json": nil,
		"webhook: https://open.larksuite.com/open-apis/bot/v2/hook/a": {"lark://"},
	} {
		_, warnings := apply(t, catalog.Empty(), channel+line)
		expectProblems(t, warnings, want...)
	}
}
