package table

import (
	"encoding/base64"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The places of fields in the tables of Arrow's Message.fbs and Schema.fbs.
const (
	messageHeader     = 2
	schemaFields      = 1
	fieldName         = 0
	fieldTypeKind     = 2
	fieldType         = 3
	timestampTimezone = 1

	timestampKind = 10
)

// arrowZones returns the time zones of columns, by their names, from the schema that Arrow's writers
// leave in a Parquet file. Parquet itself has no place for a zone. A damaged schema panics.
func arrowZones(encoded string) map[string]string {
	message, _ := base64.StdEncoding.DecodeString(encoded)
	if len(message) < 8 {
		return nil
	}
	if flatbuffers.GetInt32(message) == -1 { // older writers have only the length before the message
		message = message[4:]
	}
	message = message[4:]
	schema := flatTable{flatbuffers.Table{Bytes: message, Pos: flatbuffers.GetUOffsetT(message)}}.child(messageHeader)
	zones, fields := make(map[string]string), schema.slot(schemaFields)
	for i := 0; fields != 0 && i < schema.VectorLen(fields); i++ {
		field := flatTable{flatbuffers.Table{Bytes: message, Pos: schema.Indirect(schema.Vector(fields) + flatbuffers.UOffsetT(4*i))}}
		if kind := field.slot(fieldTypeKind); kind != 0 && field.GetByte(field.Pos+kind) == timestampKind {
			zones[field.text(fieldName)] = field.child(fieldType).text(timestampTimezone)
		}
	}
	return zones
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
