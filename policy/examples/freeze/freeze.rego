# METADATA
# description: No change on prod from Friday 16:00 to Monday 08:00, Berlin time.
package site.freeze

deny contains "prod is frozen from Friday 16:00 to Monday 08:00, Berlin time; reads still run" if {
	input.server.tier == "prod"
	input.effect != "read"
	frozen(time.weekday(_now), time.clock(_now)[0])
}

_now := [input.time.ns, "Europe/Berlin"]

frozen("Friday", hour) if hour >= 16

frozen("Saturday", _)

frozen("Sunday", _)

frozen("Monday", hour) if hour < 8
