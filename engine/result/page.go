package result

import "bytes"

// Page returns how many bytes from the start of data can be shown within the limit, once escaped for the text or
// the JSON form. It ends on a whole line, unless not even the first one fits.
func (l Limit) Page(data []byte, json bool) int {
	space := l.room()
	for {
		shown, used := style{json: json}.start(data, space, new(changes))
		if size := len(Encode(string(shown))); json && size > int(l) && used > 0 {
			space.bytes = min(len(shown)-1, len(shown)*int(l)/size)
			continue
		}
		if end := bytes.LastIndexByte(data[:used], '\n'); end >= 0 && used < len(data) {
			return end + 1
		}
		return used
	}
}
