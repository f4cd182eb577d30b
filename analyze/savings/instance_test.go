//go:build servers

package savings_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const farFuture = 4_000_000_000 // a deadline

// An instance makes up the commands of a server that several applications share.
type instance struct {
	*rand.Rand
	scale    float64
	commands [][]any
}

func newInstance(seed uint64, scale float64) *instance {
	return &instance{Rand: rand.New(rand.NewPCG(seed, 1)), scale: scale}
}

func (in *instance) add(parts ...func()) {
	for _, write := range parts {
		write()
	}
}

func (in *instance) do(args ...any) { in.commands = append(in.commands, args) }

// some returns about n at scale 1. Each seed has other proportions.
func (in *instance) some(n int) int { return int(float64(n) * in.scale * (0.8 + 0.4*in.Float64())) }

func (in *instance) between(least, most int) int { return least + in.IntN(most-least+1) }

func (in *instance) letters(n int, alphabet string) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[in.IntN(len(alphabet))]
	}
	return string(text)
}

func (in *instance) hex(n int) string { return in.letters(n, "0123456789abcdef") }

func (in *instance) uuid() string {
	return strings.Join([]string{in.hex(8), in.hex(4), in.hex(4), in.hex(4), in.hex(12)}, "-")
}

// image returns bytes that do not compress.
func (in *instance) image(n int) string {
	data := []byte("\x89PNG")
	for len(data) < n {
		data = append(data, byte(in.Uint32()))
	}
	return string(data)
}

var vocabulary = strings.Fields("order paid shipped pending blue steel cotton large small warehouse north south customer " +
	"returned discount express standard gift fragile the with for and a of new used premium basic kitchen garden")

func (in *instance) prose(bytes int) string {
	var text strings.Builder
	for text.Len() < bytes {
		text.WriteString(vocabulary[in.IntN(len(vocabulary))] + " ")
	}
	return text.String()[:bytes]
}

func (in *instance) json(items int) string {
	var list []string
	for range items {
		list = append(list, fmt.Sprintf(`{"sku":"%s","title":"%s","price":%d.%02d,"in_stock":%t,"updated_at":"2026-%02d-%02dT10:00:00Z"}`,
			in.hex(8), in.prose(in.between(10, 40)), in.IntN(500), in.IntN(100), in.IntN(2) == 0, in.between(1, 12), in.between(1, 28)))
	}
	return fmt.Sprintf(`{"id":%d,"currency":"EUR","locale":"en-GB","variants":[%s]}`, in.IntN(1e6), strings.Join(list, ","))
}

func (in *instance) smallStrings() {
	for id := range in.some(50_000) {
		in.do("SET", fmt.Sprint("seen:", id), in.IntN(1e6))
	}
	for id := range in.some(600_000) {
		if in.IntN(25) == 0 {
			in.do("SET", fmt.Sprintf("user:%d:plan", id), in.prose(in.between(4, 12)))
		}
	}
	for range in.some(25_000) {
		in.do("SET", "token:"+in.hex(16), in.IntN(1e9))
	}
}

func (in *instance) documents() {
	for id := range in.some(3000) {
		in.do("SET", fmt.Sprint("api:product:", id), in.json(in.between(4, 24)), "EXAT", farFuture)
	}
	for id := range in.some(6000) {
		in.do("SET", fmt.Sprint("quote:", id), in.json(in.between(1, 3)))
	}
	for id := range in.some(10) {
		in.do("SET", fmt.Sprint("report:", id), in.json(in.between(500, 3000)))
	}
	for id := range in.some(600) {
		in.do("HSET", fmt.Sprint("page:", id), "hits", in.IntN(1000), "etag", in.hex(16), "body", in.prose(in.between(2000, 6000)))
	}
	for id := range in.some(600) {
		for range in.between(3, 12) {
			in.do("RPUSH", fmt.Sprint("history:", id), in.json(in.between(3, 6)))
		}
	}
}

func (in *instance) copies() {
	for id := range in.some(2000) {
		in.do("SET", fmt.Sprint("upload:", id), in.image(in.between(500, 1500))) // no two alike
	}
	for _, family := range []struct {
		name           string
		keys, distinct int
	}{{"avatar:", in.some(3000), 20}, {"thumb:", in.some(6000), in.some(1500)}} {
		var values []string
		for range family.distinct {
			values = append(values, in.image(in.between(400, 900)))
		}
		for id := range family.keys {
			in.do("SET", fmt.Sprint(family.name, id), values[in.IntN(len(values))], "EXAT", farFuture)
		}
	}
}

// fill adds a key with one command.
func (in *instance) fill(command, name string, elements int, element func(i int) []any) {
	args := []any{command, name}
	for i := range elements {
		args = append(args, element(i)...)
	}
	in.do(args...)
}

// Field names differ from key to key. Otherwise all tables would collide alike, and a
// server's random hash seed would move their total as far as it moves one of them.
func (in *instance) collections() {
	for id := range in.some(3000) {
		in.fill("HSET", fmt.Sprint("contact:", id), in.between(8, 16), func(i int) []any {
			if i == 3 {
				return []any{"note", in.image(in.between(30, 240))}
			}
			return []any{fmt.Sprint("f", (id*16+i)%997), in.prose(in.between(4, 20))}
		})
	}
	for id := range in.some(100) {
		in.fill("ZADD", fmt.Sprint("rank:", id), in.between(100, 500), func(i int) []any { return []any{in.IntN(1e5), fmt.Sprint("player", i)} })
		in.fill("SADD", fmt.Sprint("tags:", id), in.between(200, 500), func(int) []any { return []any{"t" + in.hex(8)} })
		in.fill("SADD", fmt.Sprint("followers:", id), in.between(400, 1000), func(int) []any { return []any{in.IntN(1e8)} })
	}
	in.fill("RPUSH", "audit", in.some(40_000), func(i int) []any { return []any{fmt.Sprint("level=info action=login result=ok user=", i)} })
	for id := range in.some(2000) {
		in.fill("HSET", fmt.Sprint("cart:", id), in.between(5, 20), func(i int) []any { return []any{fmt.Sprint("sku", i*(id%97+1)), in.IntN(9)} })
	}
}

func (in *instance) longNames() {
	for id := range in.some(20_000) {
		in.do("SET", fmt.Sprintf("production:recommendation-service:customer:%d:last-viewed", id), in.hex(in.between(8, 24)), "EXAT", farFuture)
	}
	fields := strings.Fields("temperature_celsius relative_humidity_percent battery_voltage_millivolts firmware_version signal_strength last_contact_timestamp")
	for id := range in.some(8000) {
		in.fill("HSET", fmt.Sprint("sensor:", id), len(fields), func(i int) []any { return []any{fields[i], in.IntN(1e4)} })
	}
}

func (in *instance) jobs() {
	for range in.some(2500) {
		id := in.uuid()
		in.do("SET", "celery-task-meta-"+id, fmt.Sprintf(`{"status": "SUCCESS", "result": %s, "traceback": null, "children": [], "task_id": "%s"}`, in.json(2), id))
	}
	for id := range in.some(12_000) {
		name, at := fmt.Sprint("bull:emails:", id), 1_700_000_000_000+id
		// These field names are fixed, so the data is short enough to keep the hash packed.
		in.do("HSET", name, "name", "send", "data", `{"to":"`+in.hex(48)+`"}`, "opts", `{"attempts":0}`, "timestamp", at, "delay", 0, "priority", 0)
		switch id % 4 {
		case 0: // an orphan
		case 1:
			in.do("RPUSH", "bull:emails:wait", id)
		default:
			in.do("HSET", name, "processedOn", at+1, "finishedOn", at+2, "returnvalue", "null", "atm", 1)
			in.do("ZADD", "bull:emails:completed", at+2, id)
		}
	}
}

func (in *instance) streams() {
	for id := range 3 {
		name, entries := fmt.Sprint("events:", id), in.some(12_000)
		for i := range entries {
			in.do("XADD", name, fmt.Sprint(i+1, "-0"), "type", in.prose(12), "ref", in.hex(24))
		}
		in.do("XGROUP", "CREATE", name, "billing", fmt.Sprint(entries*9/10, "-0"))
		in.do("XGROUP", "CREATE", name, "mail", fmt.Sprint(entries*in.between(5, 8)/10, "-0"))
		in.do("XREADGROUP", "GROUP", "mail", "worker", "COUNT", entries/10, "STREAMS", name, ">") // and never acknowledged
	}
}

// overlaps are families that more than one step applies to, and values past what is kept of them.
func (in *instance) overlaps() {
	var pages []string
	for range in.some(1500) {
		pages = append(pages, in.json(in.between(4, 12)))
	}
	for id := range 4 * len(pages) {
		in.do("SET", fmt.Sprint("storefront-rendered-catalogue-page:", id), pages[in.IntN(len(pages))], "EXAT", farFuture)
	}
	for id := range in.some(8000) {
		in.do("HSET", fmt.Sprint("ticket:", id), "requester_display_name", in.prose(12), "assigned_support_group", in.prose(8), "opened_timestamp", in.IntN(1e9),
			"last_public_comment", in.prose(in.between(20, 900)))
	}
	for id := range in.some(100) {
		in.do("SET", fmt.Sprint("export:", id), in.json(in.between(1000, 5000)))
	}
	in.fill("HSET", "catalogue", in.some(10_000), func(i int) []any { return []any{i, in.json(in.between(2, 8))} })
	in.fill("HSET", "manuals", in.some(20_000), func(i int) []any {
		if i%2000 == 7 {
			return []any{i, in.prose(in.between(100_000, 1_500_000))}
		}
		return []any{i, in.prose(20)}
	})
	in.fill("RPUSH", "outbox", in.some(10_000), func(int) []any { return []any{in.json(in.between(4, 8))} })
}

// untouchable starts the names of keys on which any change to the value breaks a command.
var untouchable = []string{"dau:", "visitors:", "stores:", "hits:"}

func (in *instance) decoys() {
	for id := range in.some(20) {
		for range 200 {
			in.do("SETBIT", fmt.Sprint("dau:", id), in.IntN(400_000), 1)
		}
		in.fill("PFADD", fmt.Sprint("visitors:", id), 4000, func(i int) []any { return []any{i} })
		in.fill("GEOADD", fmt.Sprint("stores:", id), 100, func(i int) []any { return []any{in.IntN(90), in.IntN(60), fmt.Sprint("store", i)} })
	}
	for id := range in.some(10_000) {
		in.do("SET", fmt.Sprint("hits:", id), in.IntN(1e5), "EXAT", farFuture)
	}
}

// shrinking returns commands that turn hashes into tables, and leave them small enough to be packed.
func shrinking(names []string) (commands [][]any) {
	for _, name := range names {
		commands = append(commands, []any{"HSET", name, "sku0", strings.Repeat("x", 100)}, []any{"HSET", name, "sku0", 1})
	}
	return commands
}
