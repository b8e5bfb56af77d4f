// Logs what tests do with a project's code. src/repos/tasks/fixes/calls.ts describes the log.
package recorder

import (
	paranoiaJSON "encoding/json"
	paranoiaFmt "fmt"
	paranoiaOS "os"
	paranoiaReflect "reflect"
	paranoiaStrings "strings"
	paranoiaSync "sync"
)

// paranoiaLast stands for a receiver that is the result of the call just before.
type paranoiaLast struct{}

const paranoiaUnknown = "\x01?\x01"

var (
	paranoiaLog, _ = paranoiaOS.OpenFile(paranoiaOS.Getenv("PARANOIA_CALLS"), paranoiaOS.O_WRONLY|paranoiaOS.O_APPEND|paranoiaOS.O_CREATE, 0o644)
	paranoiaLock   paranoiaSync.Mutex
	paranoiaKnown  = map[string]string{}
	paranoiaCount  int
)

func paranoiaKey(value paranoiaReflect.Value) string {
	if value.Kind() == paranoiaReflect.Ptr {
		return paranoiaFmt.Sprint(value.Type(), value.Pointer())
	}
	return paranoiaFmt.Sprintf("%#v", value)
}

func paranoiaShow(value paranoiaReflect.Value) string {
	if value.Kind() == paranoiaReflect.Interface {
		value = value.Elem()
	}
	if !value.IsValid() {
		return "nil"
	}
	kind, name := value.Kind(), value.Type().String()
	switch {
	case (kind == paranoiaReflect.Ptr || kind == paranoiaReflect.Slice || kind == paranoiaReflect.Map) && value.IsNil():
		return "nil"
	case name == "[]uint8":
		return paranoiaFmt.Sprintf("[]byte(%q)", value.Bytes())
	case name == "time.Duration":
		return paranoiaFmt.Sprintf("time.Duration(%d)", value.Int())
	case paranoiaStrings.Contains(name, "."):
	case kind <= paranoiaReflect.Float64:
		return paranoiaFmt.Sprint(value)
	case kind == paranoiaReflect.String || kind == paranoiaReflect.Slice || kind == paranoiaReflect.Map:
		return paranoiaFmt.Sprintf("%#v", value)
	}
	if id, isKnown := paranoiaKnown[paranoiaKey(value)]; isKnown {
		return id
	}
	return paranoiaUnknown
}

func paranoiaDescribe(event map[string]any, results []paranoiaReflect.Value) {
	var texts []string
	for at, result := range results {
		if result.Type().String() == "error" {
			if !result.IsNil() {
				event["error"], event["message"] = "error", paranoiaFmt.Sprint(result)
			} else if len(results) == 1 {
				texts = append(texts, "nil")
			}
			continue
		}
		if result.Kind() == paranoiaReflect.Interface && !result.IsNil() {
			result = result.Elem()
		}
		text := paranoiaShow(result)
		if text[0] == 1 {
			text, event["isLoose"] = paranoiaFmt.Sprintf("%+v", result), true
			if at == 0 {
				id := paranoiaFmt.Sprintf("\x01%d\x01", paranoiaCount)
				paranoiaKnown[paranoiaKey(result)], event["id"], event["extraResults"] = id, id, len(results)-1
			}
		}
		texts = append(texts, text)
	}
	if text := paranoiaStrings.Join(texts, ", "); text != "" && !paranoiaStrings.Contains(text, "0x") {
		event["result"] = text
	}
}

// paranoiaWatch returns a function that calls the given one, and logs the call.
func paranoiaWatch[F any](name string, receiver any, function F) F {
	real := paranoiaReflect.ValueOf(function)
	paranoiaLock.Lock()
	defer paranoiaLock.Unlock()
	if real.Kind() != paranoiaReflect.Func || paranoiaCount > 20000 {
		return function
	}
	if _, isLast := receiver.(paranoiaLast); isLast {
		name = paranoiaFmt.Sprintf("\x01%d\x01.%s", paranoiaCount, name)
	} else if receiver != nil {
		name = paranoiaShow(paranoiaReflect.ValueOf(receiver)) + "." + name
	}
	return paranoiaReflect.MakeFunc(real.Type(), func(given []paranoiaReflect.Value) (results []paranoiaReflect.Value) {
		args := given
		if real.Type().IsVariadic() {
			rest := given[len(given)-1]
			args = append([]paranoiaReflect.Value{}, given[:len(given)-1]...)
			for at := 0; at < rest.Len(); at++ {
				args = append(args, rest.Index(at))
			}
		}
		var words []string
		paranoiaLock.Lock()
		for _, arg := range args {
			words = append(words, paranoiaShow(arg))
		}
		paranoiaLock.Unlock()
		event := map[string]any{"text": name + "(" + paranoiaStrings.Join(words, ", ") + ")"}
		defer func() {
			failure := recover()
			paranoiaLock.Lock()
			defer paranoiaLock.Unlock()
			paranoiaCount++
			paranoiaDescribe(event, results)
			if failure != nil {
				event["error"], event["message"] = "panic", paranoiaFmt.Sprint(failure)
				defer panic(failure)
			}
			paranoiaJSON.NewEncoder(paranoiaLog).Encode(event)
		}()
		if real.Type().IsVariadic() {
			return real.CallSlice(given)
		}
		return real.Call(given)
	}).Interface().(F)
}
