package table

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tenmix/tenmix/internal/npy"
)

// A parquetColumn knows how to write its values as a CSV file would have them.
type parquetColumn struct {
	index  int
	text   func(buffer []byte, v parquet.Value) []byte
	number func(v parquet.Value) float64 // nil unless the column holds numbers
}

func newParquetColumn(leaf parquet.LeafColumn) parquetColumn {
	c, physical := parquetColumn{index: leaf.ColumnIndex}, leaf.Node.Type()
	var logical format.LogicalTypeValue
	if annotation := physical.LogicalType(); annotation != nil {
		logical = annotation.Value
	}
	switch logical := logical.(type) {
	case *format.DateType:
		c.text = func(b []byte, v parquet.Value) []byte { return appendTime(b, time.Unix(86400*int64(v.Int32()), 0)) }
	case *format.TimestampType:
		unit := int64(logical.Unit.Value.Duration())
		c.text = func(b []byte, v parquet.Value) []byte {
			perSecond := int64(time.Second) / unit
			return appendTime(b, time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*unit))
		}
	case *format.TimeType:
		unit := int64(logical.Unit.Value.Duration())
		c.text = func(b []byte, v parquet.Value) []byte {
			return time.Unix(0, integer(v)*unit).UTC().AppendFormat(b, "15:04:05.999999999")
		}
	case *format.DecimalType:
		c.setFloat(64, func(v parquet.Value) float64 { return unscaled(v) / math.Pow10(int(logical.Scale)) })
	case *format.Float16Type:
		c.setFloat(32, func(v parquet.Value) float64 { return npy.Half(binary.LittleEndian.Uint16(v.ByteArray())) })
	case *format.UUIDType:
		c.text = func(b []byte, v parquet.Value) []byte { return hex.AppendEncode(b, v.ByteArray()) }
	case *format.IntType:
		c.setPhysical(physical.Kind(), logical.IsSigned)
	default:
		c.setPhysical(physical.Kind(), true)
	}
	return c
}

func (c *parquetColumn) setPhysical(kind parquet.Kind, signed bool) {
	switch {
	case kind == parquet.Boolean:
		c.text = func(b []byte, v parquet.Value) []byte { return strconv.AppendBool(b, v.Boolean()) }
	case kind == parquet.Float:
		c.setFloat(32, func(v parquet.Value) float64 { return float64(v.Float()) })
	case kind == parquet.Double:
		c.setFloat(64, parquet.Value.Double)
	case kind == parquet.Int96: // nanoseconds into a Julian day, as Spark writes a time
		const julian1970 = 2440588
		c.text = func(b []byte, v parquet.Value) []byte {
			return appendTime(b, time.Unix(86400*(int64(v.Int96()[2])-julian1970), v.Int96().Int64()))
		}
	case kind != parquet.Int32 && kind != parquet.Int64:
		c.text = func(b []byte, v parquet.Value) []byte { return append(b, v.ByteArray()...) }
	case signed:
		c.text = func(b []byte, v parquet.Value) []byte { return strconv.AppendInt(b, integer(v), 10) }
		c.number = func(v parquet.Value) float64 { return float64(integer(v)) }
	default:
		c.text = func(b []byte, v parquet.Value) []byte { return strconv.AppendUint(b, unsigned(v), 10) }
		c.number = func(v parquet.Value) float64 { return float64(unsigned(v)) }
	}
}

func (c *parquetColumn) setFloat(bits int, number func(parquet.Value) float64) {
	c.number = number
	c.text = func(b []byte, v parquet.Value) []byte { return strconv.AppendFloat(b, number(v), 'f', -1, bits) }
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsigned(v parquet.Value) uint64 {
	if v.Kind() == parquet.Int32 {
		return uint64(v.Uint32())
	}
	return v.Uint64()
}

// unscaled reads a decimal's digits: an integer, or bytes in two's complement, big end first.
func unscaled(v parquet.Value) float64 {
	if kind := v.Kind(); kind == parquet.Int32 || kind == parquet.Int64 {
		return float64(integer(v))
	}
	bytes := v.ByteArray()
	digits := new(big.Int).SetBytes(bytes)
	if len(bytes) > 0 && bytes[0] >= 0x80 {
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
	}
	nearest, _ := digits.Float64()
	return nearest
}

// appendTime writes a time as ISO 8601 does, and midnight as the date alone.
func appendTime(b []byte, t time.Time) []byte {
	if t = t.UTC(); t.Equal(t.Truncate(24 * time.Hour)) {
		return t.AppendFormat(b, time.DateOnly)
	}
	return t.AppendFormat(b, time.DateTime+".999999999")
}
