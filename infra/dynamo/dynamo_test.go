//go:build aws

package dynamo_test

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"rouse/e2e/emulator"
	"rouse/infra/dynamo"
	"rouse/shared/store"
	"rouse/shared/store/storetest"
)

func open(t *testing.T, endpoint emulator.Endpoint) *dynamo.Store {
	t.Helper()
	s, err := dynamo.Open(t.Context(), dynamodb.NewFromConfig(endpoint.Config("Test")), endpoint.CreateTable(t))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func opener(endpoint emulator.Endpoint) func(*testing.T) store.Store {
	return func(t *testing.T) store.Store { return open(t, endpoint) }
}

func TestContractOnKumo(t *testing.T) { storetest.Run(t, opener(emulator.Kumo(t))) }
func TestRacesOnKumo(t *testing.T)    { storetest.RunRaces(t, opener(emulator.Kumo(t))) }
func TestContractOnMoto(t *testing.T) { storetest.Run(t, opener(emulator.Moto(t))) }

func create(sorts ...string) []store.Write {
	var writes []store.Write
	for _, sort := range sorts {
		writes = append(writes, store.Write{Op: store.Put, Item: store.Item{Key: store.Key{Partition: "p", Sort: sort}, Version: store.NewVersion()}})
	}
	return writes
}

func commit(t *testing.T, s store.Store, writes []store.Write) {
	t.Helper()
	if err := s.Commit(t.Context(), writes); err != nil {
		t.Fatal(err)
	}
	for _, w := range writes {
		if item, err := s.Get(t.Context(), w.Item.Key); err != nil || item.Version != w.Item.Version {
			t.Fatalf("after its commit, %s is %+v, %v", w.Item.Key, item, err)
		}
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	kumo := emulator.Kumo(t)
	client, table := dynamodb.NewFromConfig(kumo.Config("Test")), kumo.CreateTable(t)
	s, err := dynamo.Open(t.Context(), client, table)
	if err != nil {
		t.Fatal(err)
	}
	mark, err := s.Get(t.Context(), store.Key{Partition: "#store", Sort: "format"})
	if err != nil {
		t.Fatal(err)
	}
	newer := store.Item{Key: mark.Key, Version: store.NewVersion(), Value: []byte(strconv.Itoa(store.Format + 1))}
	commit(t, s, []store.Write{{Op: store.Put, Item: newer, Expected: mark.Version}})

	if _, err := dynamo.Open(t.Context(), client, table); !errors.Is(err, store.ErrNewerFormat) {
		t.Errorf("opening a newer table: %v", err)
	}
}

func TestOnlyAWriterMarksAnEarlierFormat(t *testing.T) {
	kumo := emulator.Kumo(t)
	client, table := dynamodb.NewFromConfig(kumo.Config("Test")), kumo.CreateTable(t)
	s, err := dynamo.Open(t.Context(), client, table)
	if err != nil {
		t.Fatal(err)
	}
	first := store.Item{Key: store.Key{Partition: "#store", Sort: "format"}, Version: store.NewVersion(), Value: []byte("1")}
	commit(t, s, []store.Write{{Op: store.Put, Item: first, Expected: store.Any}})
	expect := func(want int, openErr error) {
		t.Helper()
		mark, err := s.Get(t.Context(), first.Key)
		if err := errors.Join(openErr, err); err != nil || string(mark.Value) != strconv.Itoa(want) {
			t.Errorf("the format is %s (%v), want %d", mark.Value, err, want)
		}
	}
	_, err = dynamo.OpenUsed(t.Context(), client, table)
	expect(1, err)
	_, err = dynamo.Open(t.Context(), client, table)
	expect(store.Format, err)
}

func TestTransientFaultsAreRetried(t *testing.T) {
	proxy := emulator.NewProxy(t, emulator.Kumo(t))
	for name, c := range map[string]struct {
		fault  emulator.Fault
		writes []store.Write
	}{
		"throttled":                 {emulator.Fault{Code: "ProvisionedThroughputExceededException"}, create("a")},
		"meets a transaction":       {emulator.Fault{Code: "TransactionConflictException"}, create("a")},
		"server error":              {emulator.Fault{Code: "InternalServerError", Status: http.StatusInternalServerError}, create("a")},
		"answer lost":               {emulator.Fault{Code: "InternalServerError", Status: http.StatusInternalServerError, Applied: true}, create("a")},
		"transactions collide":      {emulator.Fault{Code: "TransactionCanceledException", Reasons: []string{"None", "TransactionConflict"}}, create("a", "b")},
		"transaction throttled":     {emulator.Fault{Code: "TransactionCanceledException", Reasons: []string{"ThrottlingError", "None"}}, create("a", "b")},
		"transaction in progress":   {emulator.Fault{Code: "TransactionInProgressException", Applied: true}, create("a", "b")},
		"transaction's answer lost": {emulator.Fault{Code: "ServiceUnavailable", Status: http.StatusServiceUnavailable, Applied: true}, create("a", "b")},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, proxy.Endpoint)
			c.fault.Times = 2
			defer proxy.Inject(c.fault)()
			commit(t, s, c.writes)
		})
	}
}

func TestLostAnswerIsNeverCalledAConflict(t *testing.T) {
	proxy := emulator.NewProxy(t, emulator.Kumo(t))
	s := open(t, proxy.Endpoint)
	first, overtaking := create("a"), create("a")
	overtaking[0].Expected = first[0].Item.Version
	proxy.Inject(emulator.Fault{Times: 1, Code: "InternalServerError", Status: http.StatusInternalServerError, Applied: true})
	proxy.Inject(emulator.Fault{Times: 1, Before: func(emulator.Call) {
		if err := s.Commit(t.Context(), overtaking); err != nil {
			t.Error(err)
		}
	}})

	if err := s.Commit(t.Context(), first); err == nil || errors.Is(err, store.ErrConflict) {
		t.Errorf("a write that happened and was overtaken gave %v", err)
	}
}

func TestTransactionConflictThatOutlastsTheRetriesIsAConflict(t *testing.T) {
	t.Parallel()
	proxy := emulator.NewProxy(t, emulator.Kumo(t))
	s := open(t, proxy.Endpoint)
	proxy.Inject(emulator.Fault{Times: 10, Code: "TransactionCanceledException", Reasons: []string{"None", "TransactionConflict"}})

	if err := s.Commit(t.Context(), create("a", "b")); !errors.Is(err, store.ErrConflict) {
		t.Errorf("got %v, want a conflict", err)
	}
}

func TestRefusalIsNotRetried(t *testing.T) {
	proxy := emulator.NewProxy(t, emulator.Kumo(t))
	s := open(t, proxy.Endpoint)
	proxy.Inject(emulator.Fault{Times: 1, Code: "AccessDeniedException", Message: "not authorized"})

	if err := s.Commit(t.Context(), create("a")); err == nil || !strings.Contains(err.Error(), "not authorized") {
		t.Errorf("got %v, want DynamoDB's refusal", err)
	}
}

func TestTextThatNoKeyCouldBeFindsNothing(t *testing.T) {
	s := open(t, emulator.Moto(t))
	commit(t, s, create("m"))
	for _, text := range []string{strings.Repeat("z", 3000), "z\xff"} {
		if _, err := s.Get(t.Context(), store.Key{Partition: text, Sort: text}); !errors.Is(err, store.ErrNotFound) {
			t.Errorf("Get: %v", err)
		}
		if items, err := s.Query(t.Context(), "p", store.Range{After: text, Limit: 9}); err != nil || len(items) != 0 {
			t.Errorf("Query after it: %v, %v", items, err)
		}
		if items, err := s.Query(t.Context(), "p", store.Range{After: text, Descending: true, Limit: 9}); err != nil || len(items) != 1 {
			t.Errorf("Query before it: %v, %v", items, err)
		}
	}
}

func TestUnitsBilled(t *testing.T) {
	proxy := emulator.NewProxy(t, emulator.Kumo(t))
	s := open(t, proxy.Endpoint)
	expect := func(what string, err error, read, write float64) {
		t.Helper()
		calls := proxy.Calls()
		if last := calls[len(calls)-1]; err != nil || last.ReadUnits != read || last.WriteUnits != write {
			t.Errorf("%s: %v read and %v write units, want %v and %v; error %v", what, last.ReadUnits, last.WriteUnits, read, write, err)
		}
	}
	listed := create("a")
	listed[0].Item.List, listed[0].Item.Rank, listed[0].Item.Value = "l", "1", make([]byte, 5000)

	expect("one small item", s.Commit(t.Context(), create("b")), 0, 1)
	expect("two small items", s.Commit(t.Context(), create("c", "d")), 0, 4)
	expect("5 KB in a list", s.Commit(t.Context(), listed), 0, 6)
	_, err := s.Get(t.Context(), listed[0].Item.Key)
	expect("Get", err, 2, 0)
	_, err = s.Peek(t.Context(), listed[0].Item.Key)
	expect("Peek", err, 1, 0)
	_, err = s.List(t.Context(), "l", store.Range{Limit: 9})
	expect("List", err, 0.5, 0)
}
