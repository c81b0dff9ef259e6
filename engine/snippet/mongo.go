package snippet

import "strings"

// mongoScript accepts the small part of JavaScript in which MongoDB is queried:
// chains of listed methods whose arguments are plain data. All else is hidden.
type mongoScript struct {
	cursor
	*report
	depth int
}

const (
	mongoReads = `aggregate batchSize collation config conf count countDocuments currentOp dataSize distinct
		estimatedDocumentCount explain find findOne getBalancerState getCollection getCollectionInfos getCollectionNames
		getDBNames getIndexes getMongo getName getProfilingStatus getReplicationInfo getRoles getShardDistribution getSiblingDB
		getUser getUsers hello hint hostInfo isBalancerRunning isMaster itcount limit maxTimeMS pretty printCollectionStats
		printReplicationInfo printSecondaryReplicationInfo printShardingStatus projection serverBuildInfo serverCmdLineOpts
		serverStatus size skip sort stats status storageSize toArray totalIndexSize totalSize version`
	mongoReadCommands = `buildInfo collStats connPoolStats connectionStatus currentOp dbStats getCmdLineOpts getLog getParameter
		hello hostInfo isMaster ismaster listCollections listDatabases listIndexes listShards ping replSetGetConfig
		replSetGetStatus serverStatus top`
	mongoDestroys = `deleteMany deleteOne drop dropAllUsers dropDatabase dropIndex dropIndexes dropUser findOneAndDelete remove
		shutdownServer stepDown`
	mongoChanges = `add addShard createCollection createIndex createRole createUser enableSharding grantRolesToUser initiate
		insertMany insertOne killOp reconfig replaceOne setProfilingLevel shardCollection updateMany updateOne updateUser`
	mongoBlanks = " \t\r\n"
)

func readMongo(r *report, text string) {
	s := mongoScript{cursor: cursor{text: text}, report: r}
	for s.skip(mongoBlanks + ";"); !s.done(); s.skip(mongoBlanks + ";") {
		if !s.statement() {
			s.hidden("the JavaScript is more than a plain query at %s", excerpt(s.rest()))
			return
		}
	}
}

// mark moves past white space and the text, if that comes next.
func (s *mongoScript) mark(text string) bool {
	ahead := s.cursor
	ahead.skip(mongoBlanks)
	if !ahead.accept(text) {
		return false
	}
	s.cursor = ahead
	return true
}

func (s *mongoScript) name() string {
	s.skip(mongoBlanks)
	return s.while(func(b byte) bool { return isNameByte(b) || b == '$' })
}

func (s *mongoScript) statement() bool {
	if s.accept("show ") || s.accept("use ") {
		// The shell takes the whole line as the command's arguments.
		return madeOf(strings.TrimRight(s.until("\n"), "; \r"), "-")
	}
	printers := 0
	for s.mark("print(") || s.mark("printjson(") || s.mark("JSON.stringify(") || s.mark("EJSON.stringify(") {
		printers++
	}
	ok := s.chain()
	for range printers {
		ok = ok && s.mark(")")
	}
	s.skip(" \t\r")
	return ok && oneOf(s.peek(0), "\x00\n;")
}

func (s *mongoScript) chain() bool {
	if !listed(s.name(), "db rs sh") {
		return false
	}
	for s.mark(".") {
		method := s.name()
		if !s.mark("(") {
			continue
		}
		switch {
		case listed(method, "adminCommand runCommand"):
			if !s.startsReadCommand() {
				return false
			}
		case listed(method, mongoDestroys):
			s.destroys("%s loses data or availability", method)
		case listed(method, mongoChanges):
			s.changes("%s is not a read", method)
		case !listed(method, mongoReads):
			return false
		}
		if !s.list(")", s.value) {
			return false
		}
	}
	return true
}

// startsReadCommand looks ahead at a command's name: a string, or the first key of a document.
func (s *mongoScript) startsReadCommand() bool {
	ahead := *s
	ahead.mark("{")
	name, _ := ahead.key()
	return listed(name, mongoReadCommands)
}

func (s *mongoScript) list(closer string, item func() bool) bool {
	const maxDepth = 100
	s.depth++
	defer func() { s.depth-- }()
	for !s.mark(closer) {
		if s.depth > maxDepth || !item() {
			return false
		}
		if !s.mark(",") {
			return s.mark(closer)
		}
	}
	return true
}

func (s *mongoScript) value() bool {
	switch {
	case s.mark("{"):
		return s.list("}", s.member)
	case s.mark("["):
		return s.list("]", s.value)
	}
	s.skip(mongoBlanks)
	if oneOf(s.peek(0), `'"`) {
		_, ok := s.key()
		return ok
	}
	if s.skip("-.0123456789") != "" {
		return true
	}
	s.accept("new ")
	name := s.name()
	return listed(name, "true false null") || listed(name, "Date ISODate ObjectId NumberInt NumberLong UUID") && s.mark("(") && s.list(")", s.value)
}

func (s *mongoScript) member() bool {
	key, ok := s.key()
	switch {
	case listed(key, "$out $merge"):
		s.destroys("%s overwrites a collection or its documents", key)
	case listed(key, "$where $function $accumulator __proto__ out"), key != "" && isDigit(key[0]):
		// JavaScript moves a numeric key to the front, where it would name the command.
		return false
	}
	return ok && s.mark(":") && s.value()
}

// key reads a name, or a string with no escapes.
func (s *mongoScript) key() (string, bool) {
	for _, quote := range []string{`"`, `'`} {
		if s.mark(quote) {
			text := s.until(quote + "\\\r\n")
			return text, s.accept(quote)
		}
	}
	name := s.name()
	return name, name != ""
}
