package engine_test

import (
	"github.com/oklog/ulid/v2"

	"rouse/shared/engine"
	"rouse/shared/protocol"
)

// promotionObject is placeholders.object for the routes of promotions. The user dora stands for a sender.
func (p *placeholders) promotionObject(word string) string {
	n := p.n
	switch word {
	case "{remote}":
		return p.remote()
	case "{promotion}":
		return sure(n.Promote(n.ctx, protocol.PromoteRequest{Remote: p.remote(), Application: "Db"}))(n).ID
	case "{push}":
		return p.push(ulid.Make().String())
	}
	id := ulid.Make().String()
	n.Send("POST", "/v1/pushes", sure(n.CreateToken(n.ctx, holders["scoped"]))(n).Secret, p.push(id))
	return id
}

func (p *placeholders) push(id string) string {
	p.n.Define("{kind: RemoteSystem, name: dev, user: dora}")
	return pushOf(p.n, id, "Db", "{kind: AlertEscalation, name: DbNew, application: Db, address: a@example.com}")
}

// remote adds a receiver with the same teams, and serves it by an engine that can reach that.
func (p *placeholders) remote() string {
	n := p.n
	if _, err := n.Definition(n.ctx, "remote", "prod"); err == nil {
		return "prod"
	}
	w := &network{t: n.T}
	dev, prod := &site{harness: n, name: "dev", network: w}, w.open("prod")
	config := dev.config()
	config.Alarm = &fakeServerless{}
	n.handler = newAPI(engine.New(config), config.Log)
	dev.connect(prod)
	prod.Define(teams, "{kind: User, name: promoter, roles: admin}")
	return "prod"
}
