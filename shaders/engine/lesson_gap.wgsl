//en ▼ Your code
//ja ▼ ここに書きます
// ▲
