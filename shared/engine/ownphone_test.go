package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"rouse/shared/protocol"
)

func TestAPhoneOfTheirOwnIsEnoughToBeOnCall(t *testing.T) {
	withProfiles(t, func(s profileStory) {
		s.Define(`{kind: User, name: ann}
---
{kind: Schedule, name: Primary, rotations: {users: bob}}
---
{kind: AlertEscalation, name: One, address: "schedule:Primary"}`)
		cover := protocol.OverrideRequest{User: "ann", To: "+1d"}
		s.ExpectRefusal(failure(s.AddOverride(s.ctx, "Primary", cover)), http.StatusUnprocessableEntity, "nothing can reach them")

		sure(s.ann.ConfirmPhone(s.ctx, s.askForCode(ownNumber)))(s)
		sure(s.AddOverride(s.ctx, "Primary", cover))(s)
		s.expectCallTo(ownNumber, 10*time.Minute)

		revised := sure(s.Apply(s.ctx, protocol.ApplyRequest{Files: []protocol.File{{Name: "a.yaml", Content: "{kind: Schedule, name: Primary, rotations: {users: ann}}"}}}))(s)
		expect(s, "apply warns of a gap", strings.Contains(fmt.Sprint(revised.Warnings), "would reach nobody"), false)
		s.ExpectIn(fmt.Sprint(sure(s.Doctor(s.ctx, protocol.DoctorRequest{}))(s)), "has no gap in the next 90 days")
	})
}
