package webhook

import (
	"fmt"
	"strings"

	"postern/engine/approval"
	"postern/engine/audit"
	"postern/engine/redact"
	"postern/engine/result"
)

// message is what Slack's incoming hooks take. Receivers that imitate them always format Text, and turn a bare @name
// or address in it into a mention or a link, so it holds nothing that a caller wrote. That goes in a plain_text block.
type message struct {
	Text        string  `json:"text"`
	Blocks      []block `json:"blocks"`
	UnfurlLinks bool    `json:"unfurl_links"`
}

type block struct {
	Type string `json:"type"`
	Text text   `json:"text"`
}

type text struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Emoji *bool  `json:"emoji,omitempty"`
}

func messageOf(r *audit.Request, gatewayURL string) message {
	link := strings.TrimSuffix(gatewayURL, "/") + "/approvals/" + r.ID
	headline := fmt.Sprintf("Approval needed: %s on %s. <%s|Review request %s>", r.Tool, escaped(result.Ranges(r.Servers), 200), link, r.ID)
	detail := escaped(r.Caller, 100) + " asks for:\n" + escaped(redact.String(r.Summary), 300)
	return message{Text: headline, Blocks: []block{
		{"section", text{Type: "mrkdwn", Text: headline}},
		{"section", text{Type: "plain_text", Text: detail, Emoji: new(false)}},
	}}
}

// escaped shortens and escapes a text. Even at five characters for each, the limits above keep a block under
// the 3,000 that Slack takes.
func escaped(text string, most int) string {
	text = approval.Visible(text)
	if short := fmt.Sprintf("%.*s", most, text); short != text {
		text = short + "…"
	}
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
}
