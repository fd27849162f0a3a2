package serverless

import (
	"io"
	"log/slog"
	"time"
)

// The metrics that the template's alarms watch.
const (
	overdueMetric = "Overdue"
	delayedMetric = "Delayed"
)

// newLog writes JSON with the keys by which Lambda filters lines.
func newLog(w io.Writer) *slog.Logger {
	return slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{ReplaceAttr: func(groups []string, attr slog.Attr) slog.Attr {
		if len(groups) == 0 && attr.Key == slog.TimeKey {
			attr.Key = "timestamp"
		}
		return attr
	}}))
}

// These make a log line into a metric, in CloudWatch's embedded metric format.
type (
	metricHeader struct {
		Timestamp         int64
		CloudWatchMetrics []metricDirective
	}
	metricDirective struct {
		Namespace  string
		Dimensions [][]string
		Metrics    []metricName
	}
	metricName struct{ Name, Unit string }
)

// MeasureOverdue reports how many records a sweep found overdue.
func (f *Function) MeasureOverdue(count int) { f.measure(overdueMetric, count) }

func (f *Function) measure(metric string, count int) {
	header := metricHeader{Timestamp: time.Now().UnixMilli(), CloudWatchMetrics: []metricDirective{
		{Namespace: "Rouse", Dimensions: [][]string{{"Stack"}}, Metrics: []metricName{{metric, "Count"}}},
	}}
	f.Log.Info("metric", "_aws", header, "Stack", f.stack, metric, count)
}

// MeasureDelayed reports how many services a sweep found down or behind. It leaves out
// zeros, because a metric is billed for each hour in which it has a value.
func (f *Function) MeasureDelayed(count int) {
	if count > 0 {
		f.measure(delayedMetric, count)
	}
}
