package table

import (
	"encoding/base64"
	"encoding/json"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The places of fields in the tables of Arrow's Message.fbs and Schema.fbs.
const (
	messageHeader      = 2
	schemaFields       = 1
	fieldName          = 0
	fieldTypeKind      = 2
	fieldType          = 3
	fieldChildren      = 5
	fieldMetadata      = 6
	timestampTimezone  = 1
	pairKey, pairValue = 0, 1

	timestampKind = 10
)

// A calendar is what Parquet has no place for: the time zone of a column, or the frequency of pandas's periods.
type calendar struct{ zone, frequency string }

// An arrowSchema holds fields by their names. Any use of a damaged one may panic.
type arrowSchema map[string]flatTable

// readArrowSchema reads the one that Arrow's writers leave in a Parquet file.
func readArrowSchema(encoded string) arrowSchema {
	message, _ := base64.StdEncoding.DecodeString(encoded)
	if len(message) < 8 {
		return nil
	}
	if flatbuffers.GetInt32(message) == -1 { // older writers have only the length before the message
		message = message[4:]
	}
	message = message[4:]
	schema := flatTable{flatbuffers.Table{Bytes: message, Pos: flatbuffers.GetUOffsetT(message)}}.child(messageHeader)
	return schema.fields(schemaFields)
}

// calendarOf follows the path of a column down through structs.
func (s arrowSchema) calendarOf(path []string) calendar {
	field, ok := s[path[0]]
	switch {
	case !ok:
		return calendar{}
	case len(path) > 1:
		return field.fields(fieldChildren).calendarOf(path[1:])
	}
	return field.calendar()
}

func (t flatTable) fields(vector int) arrowSchema {
	byName := make(arrowSchema)
	t.each(vector, func(field flatTable) { byName[field.text(fieldName)] = field })
	return byName
}

// calendar reads a table that is a field of a schema.
func (t flatTable) calendar() (c calendar) {
	if kind := t.slot(fieldTypeKind); kind != 0 && t.GetByte(t.Pos+kind) == timestampKind {
		c.zone = t.child(fieldType).text(timestampTimezone)
	}
	notes := make(map[string]string)
	t.each(fieldMetadata, func(pair flatTable) { notes[pair.text(pairKey)] = pair.text(pairValue) })
	var period struct{ Freq string }
	if notes["ARROW:extension:name"] == "pandas.period" && json.Unmarshal([]byte(notes["ARROW:extension:metadata"]), &period) == nil {
		c.frequency = period.Freq
	}
	return c
}

type flatTable struct{ flatbuffers.Table }

// slot returns where a field lies in the table, or 0 if it is left out.
func (t flatTable) slot(field int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(flatbuffers.VOffsetT(4 + 2*field)))
}

func (t flatTable) child(field int) (child flatTable) {
	t.Union(&child.Table, t.slot(field))
	return child
}

func (t flatTable) text(field int) string {
	if at := t.slot(field); at != 0 {
		return string(t.ByteVector(t.Pos + at))
	}
	return ""
}

// each visits the tables in a vector.
func (t flatTable) each(field int, visit func(flatTable)) {
	at := t.slot(field)
	for i := 0; at != 0 && i < t.VectorLen(at); i++ {
		visit(flatTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Vector(at) + flatbuffers.UOffsetT(4*i))}})
	}
}
