package table

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tenmix/tenmix/internal/npy"
)

// A parquetColumn knows how to write its values as a CSV file would have them.
type parquetColumn struct {
	name  string
	index int
	// made, if set, writes the field of a row of the file, as the column is not stored.
	made   func(buffer []byte, row int) []byte
	text   func(buffer []byte, v parquet.Value) []byte
	number func(v parquet.Value) float64 // nil unless the column holds numbers
}

func newParquetColumn(leaf parquet.LeafColumn, dates calendar) (parquetColumn, error) {
	c, physical := parquetColumn{index: leaf.ColumnIndex}, leaf.Node.Type()
	zone, err := loadZone(dates.zone)
	if err != nil {
		return c, err
	}
	if dates.frequency != "" && physical.Kind() == parquet.Int64 {
		write, err := periodWriter(dates.frequency)
		c.text = func(b []byte, v parquet.Value) []byte { return write(b, v.Int64()) }
		return c, err
	}
	var logical format.LogicalTypeValue
	if annotation := physical.LogicalType(); annotation != nil {
		logical = annotation.Value
	}
	switch logical := logical.(type) {
	case *format.DateType:
		c.text = func(b []byte, v parquet.Value) []byte {
			return appendTime(b, time.Unix(86400*int64(v.Int32()), 0).UTC())
		}
	case *format.TimestampType:
		unit := logical.Unit.Value.Duration()
		c.text = func(b []byte, v parquet.Value) []byte { return appendTime(b, sinceEpoch(v.Int64(), unit).In(zone)) }
	case *format.TimeType:
		unit := int64(logical.Unit.Value.Duration())
		c.text = func(b []byte, v parquet.Value) []byte {
			return time.Unix(0, integer(v)*unit).UTC().AppendFormat(b, "15:04:05.999999999")
		}
	case *format.DecimalType:
		const mostDigits = 1000
		if logical.Scale < -mostDigits || logical.Scale > mostDigits {
			return c, fmt.Errorf("the scale %d is not that of a decimal", logical.Scale)
		}
		c.text = func(b []byte, v parquet.Value) []byte { return appendDecimal(b, v, int(logical.Scale)) }
		c.number = func(v parquet.Value) float64 {
			nearest, _ := strconv.ParseFloat(string(appendDecimal(make([]byte, 0, 48), v, int(logical.Scale))), 64) // or infinite
			return nearest
		}
	case *format.Float16Type:
		c.setFloat(32, func(v parquet.Value) float64 { return npy.Half(binary.LittleEndian.Uint16(v.ByteArray())) })
	case *format.UUIDType:
		c.text = func(b []byte, v parquet.Value) []byte { return hex.AppendEncode(b, v.ByteArray()) }
	case *format.IntType:
		c.setPhysical(physical.Kind(), logical.IsSigned, zone)
	default:
		c.setPhysical(physical.Kind(), true, zone)
	}
	return c, nil
}

func (c *parquetColumn) setPhysical(kind parquet.Kind, signed bool, zone *time.Location) {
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
			return appendTime(b, time.Unix(86400*(int64(v.Int96()[2])-julian1970), v.Int96().Int64()).In(zone))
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

// appendDecimal writes a decimal exactly, without zeros at the end of its fraction. Its
// digits are an integer, or bytes in two's complement, big end first.
func appendDecimal(b []byte, v parquet.Value, scale int) []byte {
	from := len(b)
	if kind := v.Kind(); kind == parquet.Int32 || kind == parquet.Int64 {
		b = strconv.AppendInt(b, integer(v), 10)
	} else {
		stored := v.ByteArray()
		digits := new(big.Int).SetBytes(stored)
		if len(stored) > 0 && stored[0] >= 0x80 {
			digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
		}
		b = digits.Append(b, 10)
	}
	if scale <= 0 {
		return append(b, strings.Repeat("0", -scale)...)
	}
	if b[from] == '-' {
		from++
	}
	b = slices.Insert(b, from, bytes.Repeat([]byte{'0'}, max(0, scale+1-len(b[from:])))...)
	b = slices.Insert(b, len(b)-scale, '.')
	return bytes.TrimSuffix(bytes.TrimRight(b, "0"), []byte{'.'})
}
