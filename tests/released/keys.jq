# The keys of a JSON report, each with its type. A key that is null tells no type.
[paths(type | . != "object" and . != "array") as $path
 | ($path | map(if type == "number" then "[]" else "." + . end) | join("")) as $key
 | $key, (getpath($path) | values | "\($key) \(type)")] | unique[]
