@file:JvmName("CompileServer")

package parity

import java.io.ByteArrayOutputStream
import java.io.File
import java.io.PrintStream
import java.util.concurrent.Executors
import kotlin.system.exitProcess
import org.jetbrains.kotlin.cli.common.CLICompiler

/**
 * Each input line is a number and a file, which holds a compiler's class and its arguments, separated by NUL.
 * The file is overwritten with the compiler's messages, and the answer is the number and the exit code's name.
 */
fun main() {
    System.setProperty("kotlin.environment.keepalive", "true") // Lets compilations run side by side.
    val answers = System.out
    System.setOut(System.err)
    val workers = Executors.newCachedThreadPool()
    for (line in System.`in`.bufferedReader().lineSequence()) {
        val (number, path) = line.split(' ', limit = 2)
        workers.execute {
            try {
                answers.println("$number ${compile(File(path))}")
                answers.flush()
            } catch (failure: Throwable) {
                failure.printStackTrace()
                Runtime.getRuntime().halt(1)
            }
        }
    }
    exitProcess(0) // The input ends when the command does, even if it was killed.
}

private fun compile(request: File): String {
    val words = request.readText().split('\u0000')
    val compiler = Class.forName(words.first()).getConstructor().newInstance() as CLICompiler<*>
    val messages = ByteArrayOutputStream()
    val exitCode = compiler.exec(PrintStream(messages, true, "UTF-8"), *words.drop(1).toTypedArray())
    request.writeBytes(messages.toByteArray())
    return exitCode.name
}
