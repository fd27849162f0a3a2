package auth

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"time"

	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/store"
)

const (
	submissionKept = 24 * time.Hour
	// maxSubmissionWait is within the 29 s that API Gateway gives a request.
	maxSubmissionWait = 20 * time.Second
	submissionPoll    = 100 * time.Millisecond
	// maxAnswerBytes fits an item. Only a preview is larger, and that can be made again.
	maxAnswerBytes = 256 << 10
)

// An Answer is the console's response to a form.
type Answer struct {
	Status int                 `json:"status"`
	Header map[string][]string `json:"header"`
	Body   []byte              `json:"body"`
	At     time.Time           `json:"at"`
	// Refused says that nothing was changed, so the same form may be tried again.
	Refused bool `json:"-"`
}

// A Submission is a form that has been sent.
type Submission struct {
	// Answer is empty while the form is being handled. It may show a new token, so it is
	// encrypted with a key that only the same form from the same browser gives.
	Answer []byte `json:"answer,omitzero"`
}

// SubmitOnce calls handle, unless it has been called for the same form, which must include a
// secret of the browser's. Then it waits for the answer of that call, and says that it is repeated.
func (svc *Service) SubmitOnce(ctx context.Context, form string, handle func() (Answer, error)) (answer Answer, repeated bool, err error) {
	key, sealer := submissionKey(form), answerCipher(form)
	earlier, err := svc.claimSubmission(ctx, key)
	if err != nil {
		return answer, false, err
	}
	if earlier != nil {
		plain, err := sealer.Open(nil, nil, earlier.Answer, nil)
		if err != nil {
			return answer, true, err
		}
		stored, err := records.Decode[Answer](store.Item{Key: key, Value: plain})
		if err != nil {
			return answer, true, err
		}
		return *stored, true, nil
	}
	answer, err = handle()
	answer.At = svc.db.Now()
	mayRepeat := err != nil || answer.Refused || len(answer.Body) > maxAnswerBytes
	unrecorded := svc.db.Update(context.WithoutCancel(ctx), func(t *records.Tx) error {
		if mayRepeat {
			t.Discard(key)
			return nil
		}
		sealed := sealer.Seal(nil, nil, records.Encode(&answer), nil)
		records.Overwrite(t, store.Item{Key: key, ExpiresAt: t.Now.Add(submissionKept)}, &Submission{sealed})
		return nil
	})
	if unrecorded != nil {
		// The claim stays, so a repeat is still not applied.
		svc.db.Log.Warn("could not record the answer to a form", "error", unrecorded)
	}
	return answer, false, err
}

// claimSubmission returns nil if the caller is to handle the form, and otherwise its finished submission.
func (svc *Service) claimSubmission(ctx context.Context, key store.Key) (*Submission, error) {
	for range maxSubmissionWait / submissionPoll {
		earlier, err := records.Transact(ctx, svc.db, func(t *records.Tx) (*Submission, error) {
			earlier, err := records.Load[Submission](t, key)
			if earlier == nil && err == nil {
				records.Put(t, store.Item{Key: key, ExpiresAt: t.Now.Add(submissionKept)}, &Submission{})
			}
			return earlier, err
		})
		if earlier == nil || earlier.Answer != nil {
			return earlier, err
		}
		time.Sleep(submissionPoll)
	}
	return nil, fault.New(fault.Conflict, "this form has been sent already, and Rouse cannot tell yet what came of it; look before you send it again")
}

func answerCipher(form string) cipher.AEAD {
	key := sha256.Sum256([]byte("answer\n" + form))
	// Neither fails for an AES key of this size.
	block, _ := aes.NewCipher(key[:])
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}
