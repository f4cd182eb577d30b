package collect

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/testdump"
)

// nameSets are templates in which <alphabet length> stands for random text.
var nameSets = map[string][]string{
	"short": {"session:<x8>-<x4>-4<x3>-a<x3>-<x12>", "user:<d7>:visits", "rate:10.<d2>.<d3>.<d1>:<d6>", "product:stock:<d7>"},
	"rails": {
		"_session_id:2::<x64>", "views/products/_product:<x32>/products/<d4>-2024<d16>", "rack::attack:<d7>:req/ip:10.<d2>.<d2>.<d3>",
		"myshop_production:cache:active_record/users/query-<x32>-<d3>-2024<d16>",
	},
	"dotted": {
		"com.example.billing.invoice.service.InvoiceLookupService.findByCustomer.<d9>.v2.en-GB", "metrics.prod.eu-west-1.api-gateway.latency.p99.<d10>",
		"https://shop.example.com/catalog/shoes/<d6>?color=<d2>&size=<d2>&utm_source=newsletter",
	},
	"tokens": {"oauth:access_token:<b86>", "sess:<b32>", "login:attempts:<w6>.<w7>@example.org", "idempotency:{<x8>}:payments:01<U24>"},
	"words":  {"app:cart:<w9>:items", "app:profile:<w5>_<w6>:settings:<d2>", "page:/blog/<w5>-<w4>-<w7>"},
	"binary": {"\xac\xed\x00\x05t\x00\x0estock:<d8>", "k:<r16>"},
}

// BenchmarkFamilies times a whole summary on one core, for names unlike those of the workloads.
func BenchmarkFamilies(b *testing.B) {
	const digits, lower, upper, keys = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", 1_000_000
	alphabets := map[byte]string{'d': digits, 'x': digits + "abcdef", 'w': lower, 'U': digits + upper, 'b': digits + lower + upper + "-_"}
	for c := range 256 {
		alphabets['r'] += string([]byte{byte(c)})
	}
	random, placeholder := rand.New(rand.NewPCG(1, 1)), regexp.MustCompile(`<\w+>`)
	fill := func(spec []byte) (text []byte) {
		size, _ := strconv.Atoi(string(spec[2 : len(spec)-1]))
		for alphabet := alphabets[spec[1]]; len(text) < size; {
			text = append(text, alphabet[random.IntN(len(alphabet))])
		}
		return text
	}
	for set, templates := range nameSets {
		b.Run(set, func(b *testing.B) {
			made := testdump.New()
			for range keys {
				if random.IntN(2) == 0 {
					made.TTL(random.Int64N(1e6))
				}
				made.String(string(placeholder.ReplaceAllFunc([]byte(templates[random.IntN(len(templates))]), fill)), random.IntN(40))
			}
			dump := made.Bytes()
			for b.Loop() {
				_, err := Summarize(bytes.NewReader(dump), summary.DefaultSettings(), summary.Options{})
				require.NoError(b, err)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*keys), "ns/key")
		})
	}
}
