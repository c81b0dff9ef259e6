package snippet

import "strings"

// A command with a subcommand is listed as command|subcommand.
var (
	redisReads = lazyWordSet(`auth bitcount bitfield_ro bitpos dbsize dump echo exists expiretime geodist geohash geopos
		georadius_ro georadiusbymember_ro geosearch get getbit getrange hello help hexists hexpiretime hget hgetall hkeys hlen
		hmget hpttl hrandfield hscan hstrlen httl hvals info keys lastsave lcs lindex llen lolwut lpos lrange mget monitor
		pexpiretime pfcount ping psubscribe pttl quit exit randomkey readonly role scan scard sdiff select sinter sintercard
		sismember smembers smismember sort_ro srandmember sscan ssubscribe strlen subscribe substr sunion time ttl type xlen
		xpending xrange xread xrevrange zcard zcount zdiff zinter zintercard zlexcount zmscore zrandmember zrange zrangebylex
		zrangebyscore zrank zrevrange zrevrangebylex zrevrangebyscore zrevrank zscan zscore zunion
		acl|cat acl|dryrun acl|genpass acl|getuser acl|list acl|users acl|whoami client|getname client|getredir client|id
		client|info client|list client|trackinginfo cluster|count-failure-reports cluster|countkeysinslot cluster|getkeysinslot
		cluster|info cluster|keyslot cluster|links cluster|myid cluster|myshardid cluster|nodes cluster|replicas cluster|shards
		cluster|slaves cluster|slots command config|get function|dump function|list function|stats latency|doctor latency|graph
		latency|histogram latency|history latency|latest memory|doctor memory|malloc-stats memory|stats memory|usage module|list
		object|encoding object|freq object|idletime object|refcount pubsub|channels pubsub|numpat pubsub|numsub
		pubsub|shardchannels pubsub|shardnumsub script|exists slowlog|get slowlog|len commandlog|get commandlog|len
		xinfo|consumers xinfo|groups xinfo|stream sentinel|ckquorum sentinel|get-master-addr-by-name sentinel|info-cache
		sentinel|master sentinel|masters sentinel|myid sentinel|pending-scripts sentinel|primaries sentinel|primary
		sentinel|replicas sentinel|sentinels sentinel|slaves json.arrlen json.get json.mget json.objkeys json.objlen json.strlen
		json.type ft._list ft.info ft.search ts.get ts.info ts.range`)
	redisDestroys = lazyWordSet(`del unlink getdel hdel hgetdel lrem ltrim srem zrem zremrangebylex zremrangebyrank
		zremrangebyscore xdel xtrim flushall flushdb swapdb shutdown replicaof slaveof failover migrate json.del json.forget
		ft.dropindex acl|deluser client|pause cluster|delslots cluster|delslotsrange cluster|failover cluster|flushslots
		cluster|forget cluster|reset function|delete function|flush script|flush xgroup|destroy sentinel|failover sentinel|remove`)
)

// readRedis reads commands, one a line, as redis-cli takes them on standard input.
func readRedis(r *report, text string) {
	for line := range strings.Lines(text) {
		readRedisCommand(r, strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(" \t\r\n", c) }))
	}
}

func readRedisCommand(r *report, words []string) {
	if len(words) == 0 {
		return
	}
	verb, pair := lowerASCII(words[0]), ""
	if len(words) > 1 {
		pair = verb + "|" + lowerASCII(words[1])
	}
	switch {
	case !madeOf(verb, ".-") || strings.Trim(verb, "0123456789") == "":
		r.hidden("the Redis command %s is not understood", excerpt(words[0]))
	case redisReads()[verb] || redisReads()[pair]:
	case listed(verb, "sort georadius georadiusbymember") && !mayHaveWord(words[1:], "store"):
	case pair == "acl|log" && !mayHaveWord(words[2:], "reset"):
	case redisDestroys()[verb] || redisDestroys()[pair]:
		r.destroys("this Redis %s loses data or availability", strings.ToUpper(verb))
	case listed(verb, "eval evalsha eval_ro evalsha_ro fcall fcall_ro debug") || listed(pair, "module|load module|loadex"):
		r.hidden("Redis %s runs code that cannot be examined", strings.ToUpper(verb))
	default:
		r.changes("this Redis %.40s is not known to be a read", strings.ToUpper(verb))
	}
}

// mayHaveWord reports whether any word starts with prefix, or could once redis-cli has unquoted it.
func mayHaveWord(words []string, prefix string) bool {
	for _, word := range words {
		if strings.HasPrefix(lowerASCII(word), prefix) || !madeOf(word, ":.-*#>{}") {
			return true
		}
	}
	return false
}
