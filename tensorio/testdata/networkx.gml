graph [
  directed 1
  multigraph 1
  node [
    id 0
    label "&#197;sa &#38; &#34;Co&#34;"
    lat 59.9
    lon 10.7
  ]
  node [
    id 1
    label "Bo"
    lat 40.7
    lon -74.0
  ]
  node [
    id 2
    label "007"
    lat 0.0
    lon 1.0
  ]
  edge [
    source 0
    target 1
    key 0
    weight 2
    relation "work"
  ]
  edge [
    source 0
    target 1
    key 1
    weight 0.5
    relation "play"
  ]
  edge [
    source 1
    target 0
    key 0
    relation "work"
  ]
]
