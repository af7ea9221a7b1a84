@NullMarked
package dev.reins.harnesses.answer;

import org.jspecify.annotations.NullMarked;
