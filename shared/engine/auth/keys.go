package auth

import (
	"rouse/shared/engine/records"
	"rouse/shared/identity"
	"rouse/shared/store"
)

// The kinds of partition that a backup or a restore tells apart.
const (
	TokenKind   = "token"
	BrowserKind = "browser"
	SignInKind  = "signin"
)

// IdentityPartition holds the bindings of accounts to users.
const IdentityPartition = "identities"

const (
	tokenList   = "tokens"
	usersPrefix = "user/"
)

func tokenKey(id string) store.Key { return store.Key{Partition: TokenKind + "/" + id, Sort: "token"} }

// The secrets of browsers and of sign-in links are stored only as their hashes.
func browserKey(secret string) store.Key {
	return store.Key{Partition: BrowserKind + "/" + records.Digest(secret), Sort: "browser"}
}

func submissionKey(form string) store.Key {
	return store.Key{Partition: BrowserKind + "/" + records.Digest(form), Sort: "form"}
}

func signInLinkKey(secret string) store.Key {
	return store.Key{Partition: SignInKind + "/" + records.Digest(secret), Sort: "link"}
}

// signInRateLimitKey counts the sign-in mails to an address or, for "", to all.
func signInRateLimitKey(address string) store.Key {
	return store.Key{Partition: SignInKind + "/" + records.Digest(address), Sort: "ration"}
}

func accountDigest(account identity.Account) string {
	return records.Digest(account.Issuer, account.Subject)
}

func accountKey(account identity.Account) store.Key {
	return store.Key{Partition: IdentityPartition, Sort: "subject/" + accountDigest(account)}
}

func userPrefix(user string) string { return usersPrefix + user + "/" }

func userKey(user, issuer string) store.Key {
	return store.Key{Partition: IdentityPartition, Sort: userPrefix(user) + records.Digest(issuer)}
}
