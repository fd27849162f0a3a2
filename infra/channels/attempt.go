package channels

import (
	"errors"

	"rouse/shared/catalog/scheme"
)

// An attempt is one try at sending a message through shoutrrr. Its methods work on
// a copy, so each has an exchange of its own.
type attempt struct {
	service service
	scheme  scheme.Scheme
	client  exchange
	message message
}

// targets returns the chats, rooms or numbers to send to. A service without such a
// list has one target, whose name is empty.
func (a attempt) targets() ([]string, error) {
	var d draft
	err := a.withSender(func(_ sender, opened draft) error {
		d = opened
		return nil
	})
	if err != nil {
		return nil, a.unsuitable(err)
	}
	switch {
	case d.findTargets != nil:
		return d.findTargets(&a.client)
	case d.targets == nil:
		return []string{""}, nil
	case len(*d.targets) == 0:
		return nil, a.unsuitable(errors.New("it names nobody to send to"))
	}
	return *d.targets, nil
}

func (a attempt) send(target string) error {
	err := a.withSender(func(s sender, d draft) error {
		if d.targets != nil {
			*d.targets = []string{target}
		}
		return s.Send(d.body, &d.params)
	})
	switch last := a.client.last; {
	case a.client.failure != nil:
		return a.client.failure
	case last.status == 0:
		return a.unsuitable(err)
	case err != nil:
		return last.failure(last.unconfirmed(), a.client.redactor)
	}
	return nil
}

// withSender returns shoutrrr's own errors, which may quote the URL and must not be shown.
func (a *attempt) withSender(use func(sender, draft) error) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("it is malformed")
		}
	}()
	// shoutrrr changes the URL that it is given.
	address, err := plainScheme(new(*a.message.address))
	if err != nil {
		return err
	}
	if a.service.address != nil {
		address = a.service.address(*address)
	}
	s, d, err := a.service.open(&a.client, address, a.message)
	if err != nil {
		return err
	}
	a.client.amend, a.client.status = d.amend, d.status
	return use(s, d)
}

func (a attempt) unsuitable(err error) error {
	return refusal("%s; write it as %s", a.client.redactor.explain("the URL does not suit "+a.scheme.Name, cause(err)), a.scheme.Form)
}
