package workflow

import (
	"regexp"
	"strings"
	"sync"

	"evidence/internal/jsontree"
)

// The prefixes of the node types that ship with n8n.
const (
	Base      = "n8n-nodes-base."
	LangChain = "@n8n/n8n-nodes-langchain."
)

// Kind says what a node can reach when it runs.
type Kind string

// The kinds. A built-in node that is not known to be anything else is Network.
const (
	Local       Kind = "local"        // only moves or reshapes items
	Network     Kind = "network"      // may call out over HTTP or SMTP
	JavaScript  Kind = "JavaScript"   // runs the author's code, which may call out
	Python      Kind = "Python"       // the same, in another process
	Shell       Kind = "shell"        // runs commands, here or over SSH
	Files       Kind = "files"        // reads or writes the host's disk
	Database    Kind = "database"     // a database, queue or other server with a protocol of its own
	SubWorkflow Kind = "sub-workflow" // runs another workflow: see [Node.Source]
	Community   Kind = "community"    // comes from a package that is not n8n's own
)

// builtin returns a base type without its prefix, an AI type with "ai." for
// its prefix, and "" for a community type. n8n derives a tool for agents from
// many a node by adding "Tool" to its name; that counts as the node itself.
func (n *Node) builtin() string {
	if name, ok := strings.CutPrefix(n.Type(), Base); ok {
		return strings.TrimSuffix(strings.TrimSuffix(name, "Tool"), "Hitl")
	}
	if name, ok := strings.CutPrefix(n.Type(), LangChain); ok {
		return "ai." + name
	}
	return ""
}

// Kind classifies the node, whether or not it is disabled.
func (n *Node) Kind() Kind {
	switch n.builtin() {
	case "":
		return Community
	case "executeCommand", "ssh":
		return Shell
	case "code", "ai.toolCode":
		if strings.HasPrefix(n.Parameter("language").Text(), "python") {
			return Python
		}
		return JavaScript
	case "function", "functionItem", "aiTransform", "ai.code":
		return JavaScript
	case "executeWorkflow", "ai.toolWorkflow", "ai.retrieverWorkflow":
		return SubWorkflow
	case "readWriteFile", "readBinaryFile", "readBinaryFiles", "writeBinaryFile", "localFileTrigger",
		"git", "editImage": // these two start git and GraphicsMagick
		return Files
	case "postgres", "postgresTrigger", "mySql", "microsoftSql", "oracleDatabase", "mongoDb", "redis", "redisTrigger",
		"crateDb", "questDb", "timescaleDb", "snowflake", "dataTable", "ldap", "ftp", "emailReadImap",
		"amqp", "amqpTrigger", "kafka", "kafkaTrigger", "mqtt", "mqttTrigger", "rabbitmq", "rabbitmqTrigger",
		"ai.memoryPostgresChat", "ai.memoryMongoDbChat", "ai.memoryRedisChat", "ai.embeddingsOracleDb",
		"ai.vectorStorePGVector", "ai.chatHubVectorStorePGVector", "ai.vectorStoreMongoDBAtlas", "ai.vectorStoreRedis",
		"ai.vectorStoreOracleDBVector", "ai.vectorStoreMilvus":
		return Database
	case "ai.agent":
		if n.Parameter("agent").Text() == "sqlAgent" {
			return Database
		}
		return Local // its model and tools are nodes of their own
	case "stickyNote", "noOp", "set", "if", "switch", "filter", "merge", "splitInBatches", "splitOut", "aggregate",
		"limit", "sort", "summarize", "removeDuplicates", "itemLists", "compareDatasets", "renameKeys", "wait",
		"stopAndError", "respondToWebhook", "form", "dateTime", "crypto", "jwt", "totp", "html", "htmlExtract",
		"markdown", "xml", "compression", "convertToFile", "extractFromFile", "spreadsheetFile", "moveBinaryData",
		"readPDF", "iCal", "executionData", "debugHelper", "timeSaved", "simulate",
		"n8nTrainingCustomerDatastore", "n8nTrainingCustomerMessenger",
		"start", "manualTrigger", "executeWorkflowTrigger", "errorTrigger", "scheduleTrigger", "cron", "interval",
		"webhook", "formTrigger", "n8nTrigger", "workflowTrigger",
		"ai.chatTrigger", "ai.manualChatTrigger", "ai.mcpTrigger", "ai.chat", "ai.agentTool", "ai.chainLlm",
		"ai.chainSummarization", "ai.chainRetrievalQa", "ai.sentimentAnalysis", "ai.informationExtractor",
		"ai.textClassifier", "ai.guardrails", "ai.modelSelector", "ai.memoryBufferWindow", "ai.memoryManager",
		"ai.memoryChatRetriever", "ai.outputParserAutofixing", "ai.outputParserItemList", "ai.outputParserStructured",
		"ai.documentDefaultDataLoader", "ai.documentBinaryInputLoader", "ai.documentJsonInputLoader",
		"ai.textSplitterCharacterTextSplitter", "ai.textSplitterRecursiveCharacterTextSplitter",
		"ai.textSplitterTokenSplitter", "ai.retrieverContextualCompression", "ai.retrieverVectorStore",
		"ai.retrieverMultiQuery", "ai.toolCalculator", "ai.toolThink", "ai.toolVectorStore",
		"ai.vectorStoreInMemory", "ai.vectorStoreInMemoryInsert", "ai.vectorStoreInMemoryLoad":
		return Local
	}
	return Network
}

// MayCallOut reports whether the node, if it runs, could make a request. Code is
// judged by the words in it, so this is no safeguard: the socket guard is.
func (n *Node) MayCallOut() bool {
	if n.Kind() != JavaScript {
		return n.Kind() != Local
	}
	found := false
	n.Parameter().Strings(func(s *jsontree.Value) {
		for _, word := range callPattern().FindAllString(s.Text(), -1) {
			found = found || !strings.Contains(word, "crypto")
		}
	})
	return found
}

var callPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bhelpers\b|\b(?:fetch|require|import)\s*\((?:["'](?:node:)?crypto["'])?`)
})

// Trigger says how a node starts an execution.
type Trigger string

// The triggers. A node that starts nothing has NoTrigger.
const (
	NoTrigger Trigger = ""
	Manual    Trigger = "manual"   // a click in the editor
	Called    Trigger = "called"   // another workflow, as its sub-workflow or error workflow
	Webhook   Trigger = "webhook"  // the Webhook node
	Schedule  Trigger = "schedule" // the clock
	Chat      Trigger = "chat"
	Form      Trigger = "form"
	App       Trigger = "app" // any other event, polled or pushed
)

// Live reports whether the trigger fires by itself once the workflow is active.
func (t Trigger) Live() bool { return t != NoTrigger && t != Manual && t != Called }

// Trigger classifies the node as a trigger, whether or not it is disabled.
func (n *Node) Trigger() Trigger {
	switch n.builtin() {
	case "manualTrigger", "start", "evaluationTrigger", "ai.manualChatTrigger":
		return Manual
	case "executeWorkflowTrigger", "errorTrigger":
		return Called
	case "webhook":
		return Webhook
	case "scheduleTrigger", "cron", "interval":
		return Schedule
	case "ai.chatTrigger":
		return Chat
	case "formTrigger":
		return Form
	case "emailReadImap":
		return App
	}
	if strings.HasSuffix(strings.ToLower(n.Type()), "trigger") {
		return App
	}
	return NoTrigger
}
