package worker

import (
	"fmt"
	"reflect"
	"unsafe"
)

type element interface {
	float64 | float32 | int64 | int32 | byte
}

// An array is a NumPy array in C order. Its JSON names the part of the message that has its
// data. The type must be T, except that float32 is widened to float64. Use a pointer for one that may be None.
type array[T element] struct {
	Part   int    `json:"$array"`
	Type   string `json:"type"`
	Shape  []int  `json:"shape"`
	values []T
}

// vector returns an array of one dimension, for a reply.
func vector[T element](values []T) array[T] { return shaped(values, len(values)) }

// shaped returns an array of any shape, for a reply.
func shaped[T element](values []T, shape ...int) array[T] {
	return array[T]{Shape: shape, values: values}
}

// typeName returns Go's name for T, which is also NumPy's.
func typeName[T element]() string { return reflect.TypeFor[T]().Name() }

// An anyArray is a pointer to an [array] of any type.
type anyArray interface {
	// attach takes the array's values from the parts of a message that has come.
	attach(parts [][]byte) error
	// detach returns its data, to be sent as the given part.
	detach(part int) []byte
}

func (a *array[T]) attach(parts [][]byte) error {
	if a.Part < 0 || a.Part >= len(parts) {
		return fmt.Errorf("an array of %s is missing", typeName[T]())
	}
	wide, canWiden := any(&a.values).(*[]float64)
	switch {
	case a.Type == typeName[T]():
		a.values = recast[T](parts[a.Part])
	case a.Type == typeName[float32]() && canWiden:
		*wide = converted[float64](recast[float32](parts[a.Part]))
	default:
		return fmt.Errorf("an array has the type %q, where %s is needed", a.Type, typeName[T]())
	}
	parts[a.Part] = nil // so that what was widened is garbage
	size := 1
	for _, length := range a.Shape {
		size *= length
	}
	if size != len(a.values) {
		return fmt.Errorf("an array of shape %v has %d values", a.Shape, len(a.values))
	}
	return nil
}

func (a *array[T]) detach(part int) []byte {
	a.Part = part
	a.Type = typeName[T]()
	if a.Shape == nil {
		a.Shape = []int{len(a.values)}
	}
	return recast[byte](a.values)
}

// arraysIn lists the arrays in what the pointer v points to.
func arraysIn(v any) []anyArray { return appendArrays(nil, reflect.ValueOf(v)) }

func appendArrays(list []anyArray, v reflect.Value) []anyArray {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return appendArrays(list, v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			list = appendArrays(list, v.Index(i))
		}
	case reflect.Struct:
		if v.CanAddr() && v.CanInterface() {
			if a, isArray := v.Addr().Interface().(anyArray); isArray {
				return append(list, a)
			}
		}
		for _, field := range v.Fields() {
			list = appendArrays(list, field)
		}
	}
	return list
}

// recast returns the same memory as another type, for which it must be aligned.
func recast[To, From element](from []From) []To {
	length := len(from) * int(unsafe.Sizeof(From(0))) / int(unsafe.Sizeof(To(0)))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(from))), length)
}

// alignedBytes returns memory that [recast] can turn into any element.
func alignedBytes(n int) []byte {
	const widest = 8
	return recast[byte](make([]int64, (n+widest-1)/widest))[:n]
}

// converted returns a copy of some numbers in another type.
func converted[To, From element | int](from []From) []To {
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = To(v)
	}
	return to
}
